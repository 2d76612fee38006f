"""A trained generator on disk: its weights as safetensors, and its vocabulary."""

from dataclasses import replace
from pathlib import Path

from safetensors import SafetensorError
from safetensors.torch import load_file, save

from pipeline.dataset.vocabulary import Vocabulary
from pipeline.errors import PageqaError
from pipeline.models.architecture import PRETRAINED_FOLDER, Architecture
from pipeline.models.base import Generator, build_generator
from pipeline.models.params import ModelSettings

WEIGHTS, VOCABULARY = "weights.safetensors", "vocabulary.json"


def save_model(model: Generator, vocabulary: Vocabulary, folder: Path) -> None:
    vocabulary.save(folder / VOCABULARY)
    if model.parts.pretrained:
        model.save_checkpoint(folder / PRETRAINED_FOLDER)
    # Copies, as safetensors refuses tied weights.
    weights = {name: value.to("cpu", copy=True) for name, value in model.state_dict().items()}
    (folder / WEIGHTS).write_bytes(save(weights))


def load_model(
    parts: Architecture, settings: ModelSettings, folder: Path
) -> tuple[Generator, Vocabulary]:
    if parts.pretrained:
        settings = replace(settings, checkpoint=str(folder.resolve() / PRETRAINED_FOLDER))
    try:
        vocabulary = Vocabulary.load(folder / VOCABULARY)
        model = build_generator(parts, settings, len(vocabulary), vocabulary.bow_size)
        model.load_state_dict(load_file(folder / WEIGHTS))
    except (OSError, TypeError, ValueError, RuntimeError, SafetensorError) as error:
        reason = str(error).partition("\n")[0]
        raise PageqaError(
            f"{folder / WEIGHTS} and {folder / VOCABULARY} are damaged, or are not from one run: "
            f"{reason}"
        ) from error
    return model.eval(), vocabulary
