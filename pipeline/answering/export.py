"""A trained system as one folder that needs no project. docs/answering.md gives the format."""

import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path

from pydantic import Field

from pipeline.answering.trained import Trained
from pipeline.errors import NoEvidenceError, PageqaError, require_known_version
from pipeline.io.files import read_json, remove, require_empty_folder, staged_contents, write_json
from pipeline.layout import (
    EXPORT_CODE,
    EXPORT_CONFIG,
    EXPORT_EVIDENCE,
    EXPORT_RERANKER,
    EXPORT_RETRIEVER,
    FOLDS,
    PROVENANCE,
)
from pipeline.left_out_params import without_retired
from pipeline.params import Section, parse_section
from pipeline.store.evidence_index import migrate_evidence_index
from pipeline.store.reading import Store
from pipeline.tracking.digests import data_digest
from pipeline.training.params import RunSettings

# Version 1 has no checksums. From version 3, the evidence is a store.
EXPORT_VERSION, FIRST_WITH_STORE = 3, 3
# A system's files go in here if one of them has a name that the export needs for itself.
MODEL_FOLDER = "model"
RESERVED = {
    EXPORT_CONFIG,
    EXPORT_EVIDENCE,
    EXPORT_CODE,
    EXPORT_RETRIEVER,
    EXPORT_RERANKER,
    MODEL_FOLDER,
}


class Header(Section):
    """It names the system and not its class, so that the code may move."""

    format_version: int = EXPORT_VERSION
    category: str
    system: str
    seed: int
    # Of every file but this one, which users may edit.
    sha256: dict[str, str] = Field(default_factory=dict)


def read_export(folder: Path) -> tuple[Trained, Header]:
    """The evidence may be large, and is checked only once it is opened."""
    path = folder / EXPORT_CONFIG
    try:
        stored = read_json(path)
    except (ValueError, RecursionError) as error:
        raise PageqaError(f"{path} is not valid JSON: {error}") from error
    version = stored.get("format_version") if isinstance(stored, dict) else None
    if not isinstance(version, int):
        raise PageqaError(f"{path} has no format_version, so `pageqa export` did not write it")
    require_known_version(version, EXPORT_VERSION, path)
    named = {key: stored.pop(key) for key in Header.model_fields if key in stored}
    header = parse_section(Header, named, path)
    _require_intact(folder, header, [name for name in header.sha256 if name != EXPORT_EVIDENCE])
    saved = folder / MODEL_FOLDER if (folder / MODEL_FOLDER).is_dir() else folder
    return Trained(
        header.category, header.system, header.seed, without_retired(stored), saved, path
    ), header


def open_evidence(folder: Path, header: Header) -> Store:
    if not (folder / EXPORT_EVIDENCE).is_file():
        raise NoEvidenceError(
            f"{folder} holds no products or users. Give the facts and history "
            "directly, or export the model with --with-evidence."
        )
    _require_intact(folder, header, header.sha256.keys() & {EXPORT_EVIDENCE})
    is_older = header.format_version < FIRST_WITH_STORE
    return Store(folder, EXPORT_EVIDENCE, migrate_evidence_index if is_older else None)


def write_export(
    trained: Trained, folder: Path, evidence: Path | None, code: Mapping[str, Path]
) -> None:
    """`code` holds the files to carry, by their paths in the project."""
    require_empty_folder(folder)
    assert trained.folder
    run = RunSettings(device="cpu")
    system = trained.load_system(run)  # What would not open is not worth writing.
    reranker = trained.load_reranker(run)
    params = {
        **trained.retriever_recipe.params,
        "chunk": trained.chunk.model_dump(),
        "retrieve": trained.retrieve.model_dump()
        | {"reranker": EXPORT_RERANKER if reranker else None},
    }
    for section, values in trained.system_recipe.params.items():
        params[section] = values | params.get(section, {})
    clashes = RESERVED.intersection(path.name for path in trained.folder.iterdir())
    with staged_contents(folder.resolve(), last=EXPORT_CONFIG) as draft:
        saved = draft / MODEL_FOLDER if clashes else draft
        shutil.copytree(trained.folder, saved, copy_function=shutil.copyfile, dirs_exist_ok=True)
        (saved / PROVENANCE).unlink()  # It describes the project, and may name local paths.
        if system.cross_validated:
            remove(saved / FOLDS)  # Those fits serve only the test set.
        trained.load_retriever().save(draft / EXPORT_RETRIEVER)
        if reranker:
            reranker.save(draft / EXPORT_RERANKER)
        if evidence:
            shutil.copyfile(evidence, draft / EXPORT_EVIDENCE)
        for name, path in code.items():
            (draft / EXPORT_CODE / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, draft / EXPORT_CODE / name)
        header = Header(
            category=trained.category,
            system=trained.system,
            seed=trained.seed,
            sha256=_checksums_of(draft),
        )
        write_json(draft / EXPORT_CONFIG, header.model_dump() | params)


def _checksums_of(folder: Path) -> dict[str, str]:
    files = filter(Path.is_file, sorted(folder.rglob("*")))
    return {path.relative_to(folder).as_posix(): data_digest(path) for path in files}


def _require_intact(folder: Path, header: Header, names: Iterable[str]) -> None:
    """Damaged weights would load, and give nonsense."""
    for name in names:
        path = folder / name
        if not path.is_file() or data_digest(path) != header.sha256[name]:
            problem = "does not match its checksum" if path.is_file() else "is missing"
            raise PageqaError(f"{path} {problem}. Copy the export again, or make a new one.")
