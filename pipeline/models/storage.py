"""A trained generator on disk: its weights as safetensors, and its vocabulary."""

import json
from pathlib import Path

from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save

from pipeline.dataset.vocabulary import Vocabulary
from pipeline.errors import PageqaError
from pipeline.models.architecture import PRETRAINED_FOLDER, Architecture
from pipeline.models.base import Generator, build_generator
from pipeline.models.params import ModelSettings
from pipeline.models.topics import TopicModel

WEIGHTS, VOCABULARY = "weights.safetensors", "vocabulary.json"
# In the weights' metadata, under one key, as several would be written in a random order.
# Format 1 has none, and gives a user without history a persona too.
HEADER, WEIGHTS_VERSION = "pageqa", 2


def save_model(model: Generator, vocabulary: Vocabulary, folder: Path) -> None:
    vocabulary.save(folder / VOCABULARY)
    if model.parts.pretrained:
        model.save_checkpoint(folder / PRETRAINED_FOLDER)
    # Copies, as safetensors refuses tied weights.
    weights = {name: value.to("cpu", copy=True) for name, value in model.state_dict().items()}
    header = json.dumps({"format_version": WEIGHTS_VERSION, "warning": model.warning})
    (folder / WEIGHTS).write_bytes(save(weights, {HEADER: header}))


def load_model(
    parts: Architecture, settings: ModelSettings, folder: Path
) -> tuple[Generator, Vocabulary]:
    if parts.pretrained:
        settings = settings.replace(checkpoint=str(folder.resolve() / PRETRAINED_FOLDER))
    try:
        vocabulary = Vocabulary.load(folder / VOCABULARY)
        model = build_generator(parts, settings, len(vocabulary), vocabulary.bow_size)
        model.load_state_dict(load_file(folder / WEIGHTS))
        with safe_open(folder / WEIGHTS, "pt") as file:
            header = json.loads((file.metadata() or {}).get(HEADER, "{}"))
    except (OSError, TypeError, ValueError, RuntimeError, SafetensorError) as error:
        reason = str(error).partition("\n")[0]
        raise PageqaError(
            f"{folder / WEIGHTS} and {folder / VOCABULARY} are damaged, or are not from one run: "
            f"{reason}"
        ) from error
    model.warning = header.get("warning", "")
    for part in model.modules():
        if isinstance(part, TopicModel):
            part.needs_history = bool(header)
    return model.eval(), vocabulary
