"""A trained system with all that answering needs, and its exported folder."""

import shutil
from dataclasses import dataclass, replace
from pathlib import Path

from pydantic import ValidationError
from safetensors import SafetensorError

from pipeline.config import ChunkParams, RetrieveParams, Section, VectorizeParams, describe_problem
from pipeline.dataset.vocabulary import Vocabulary
from pipeline.errors import PageqaError
from pipeline.files import read_json, staged_folder, write_json
from pipeline.models.base import Generator
from pipeline.models.registry import SYSTEMS, check_known
from pipeline.models.storage import CHECKPOINT, WEIGHTS, ModelSpec, load_weights
from pipeline.settings import DecodeSettings, ModelSettings

EXPORT_VERSION = 1
CONFIG, VOCABULARY, EVIDENCE = "config.json", "vocabulary.json", "evidence.sqlite"


class Manifest(Section):
    """It names the system and not its class, so that the code may move."""

    format_version: int = EXPORT_VERSION
    category: str
    system: str
    seed: int
    chunk: ChunkParams
    retrieve: RetrieveParams
    vectorize: VectorizeParams
    model: ModelSettings
    decode: DecodeSettings


@dataclass(frozen=True)
class Trained:
    manifest: Manifest
    folder: Path  # Holds the weights.
    vocabulary: Path

    def load(self) -> tuple[Generator, Vocabulary]:
        system = self.manifest.system
        check_known([system], str(self.folder))
        if not (architecture := SYSTEMS[system].architecture):
            raise PageqaError(f"{system} has no model")
        try:
            words = Vocabulary.load(self.vocabulary)
            spec = ModelSpec(architecture, self.manifest.model, len(words), words.bow_size)
            return load_weights(spec, self.folder), words
        except (OSError, TypeError, ValueError, RuntimeError, SafetensorError) as error:
            reason = str(error).partition("\n")[0]
            raise PageqaError(
                f"{self.folder / WEIGHTS} and {self.vocabulary} are damaged, or are not from one "
                f"run: {reason}"
            ) from error


def read_export(folder: Path) -> Trained:
    path = folder / CONFIG
    try:
        stored = read_json(path)
    except (ValueError, RecursionError) as error:
        raise PageqaError(f"{path} is not valid JSON: {error}") from error
    version = stored.get("format_version") if isinstance(stored, dict) else None
    if not isinstance(version, int):
        raise PageqaError(f"{path} has no format_version, so `pageqa export` did not write it")
    if version > EXPORT_VERSION:
        raise PageqaError(f"{path}: format_version {version} needs a newer pageqa")
    try:
        return Trained(Manifest.model_validate(stored), folder, folder / VOCABULARY)
    except ValidationError as error:
        raise PageqaError(f"{path}: {describe_problem(error.errors()[0])}") from error


def write_export(trained: Trained, folder: Path, evidence: Path | None) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise PageqaError(f"{folder} exists and is not an empty folder")
    trained.load()  # What would not open is not worth writing.
    manifest = trained.manifest
    # The checkpoint's name may be a path on this machine, and the export has its own copy.
    model = replace(manifest.model, checkpoint=CHECKPOINT)
    with staged_folder(folder.resolve()) as draft:
        write_json(draft / CONFIG, manifest.model_copy(update={"model": model}).model_dump())
        shutil.copyfile(trained.vocabulary, draft / VOCABULARY)
        shutil.copyfile(trained.folder / WEIGHTS, draft / WEIGHTS)
        if (trained.folder / CHECKPOINT).is_dir():
            shutil.copytree(trained.folder / CHECKPOINT, draft / CHECKPOINT)
        if evidence:
            shutil.copyfile(evidence, draft / EVIDENCE)
