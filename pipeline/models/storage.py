"""A trained model on disk: its description as JSON, and its weights as safetensors."""

from dataclasses import asdict, dataclass, replace
from pathlib import Path

from safetensors.torch import load_file, save

from pipeline.files import read_json, write_json
from pipeline.models.architecture import Architecture
from pipeline.models.base import Generator
from pipeline.settings import ModelSettings

WEIGHTS = "weights.safetensors"
CHECKPOINT = "pretrained"  # Its config and tokenizer, so that loading needs no hub.


@dataclass(frozen=True)
class ModelSpec:
    architecture: Architecture
    settings: ModelSettings
    vocab_size: int
    bow_size: int

    def build(self) -> Generator:
        return self.architecture.build(self.settings, self.vocab_size, self.bow_size)


def save_model(model: Generator, spec: ModelSpec, folder: Path) -> None:
    write_json(folder / "model.json", asdict(spec))
    if spec.architecture.pretrained:
        model.save_checkpoint(folder / CHECKPOINT)
    # Copies, as safetensors refuses tied weights.
    weights = {name: value.to("cpu", copy=True) for name, value in model.state_dict().items()}
    (folder / WEIGHTS).write_bytes(save(weights))


def load_model(folder: Path) -> Generator:
    stored = read_json(folder / "model.json")
    architecture = Architecture(**stored.pop("architecture"))
    settings = ModelSettings(**stored.pop("settings"))
    return load_weights(ModelSpec(architecture, settings, **stored), folder)


def load_weights(spec: ModelSpec, folder: Path) -> Generator:
    if spec.architecture.pretrained:
        checkpoint = str(folder.resolve() / CHECKPOINT)
        spec = replace(spec, settings=replace(spec.settings, checkpoint=checkpoint))
    model = spec.build()
    model.load_state_dict(load_file(folder / WEIGHTS))
    return model.eval()
