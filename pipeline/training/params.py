"""The `train`, `finetune` and `run` params. Defaults are the paper's, where it gives one."""

from typing import Literal, get_args

from pydantic import Field, field_validator

from pipeline.errors import PageqaError
from pipeline.params import Section

Device = Literal["auto", "cuda", "mps", "cpu"]


class TrainSettings(Section):
    seed: int = 1  # One of the `seeds` param.
    epochs: int = Field(default=20, ge=1)
    max_steps: int | None = Field(default=None, ge=1)
    batch_size: int = Field(default=32, ge=1)
    sorted_batches: int = Field(default=16, ge=1)
    vote_weight: float = Field(default=0.0, ge=0, le=100)
    helpful_steps: int = Field(default=0, ge=0)
    learning_rate: float = Field(default=1e-4, gt=0)
    warmup_steps: int = Field(default=0, ge=0)
    decay: Literal["none", "linear", "plateau"] = "none"
    patience: int | None = Field(default=None, ge=1)
    min_improvement: float = Field(default=0.005, ge=0)
    clip_norm: float = Field(default=1.0, gt=0)
    validate_every: int | None = Field(default=None, ge=1)
    precision: Literal["auto", "fp32", "bf16"] = "auto"
    compile: bool = False
    processes: int = Field(default=1, ge=1, le=1024)
    nodes: int = Field(default=1, ge=1)


class FinetuneSettings(Section):
    """For a pretrained model, these take the place of the training params of the same names."""

    epochs: int = Field(default=3, ge=1)
    max_steps: int | None = Field(default=None, ge=1)
    batch_size: int = Field(default=32, ge=1)
    vote_weight: float = Field(default=0.0, ge=0, le=100)
    helpful_steps: int = Field(default=0, ge=0)
    learning_rate: float = Field(default=5e-4, gt=0)
    warmup_steps: int = Field(default=20, ge=0)
    decay: Literal["none", "linear", "plateau"] = "linear"
    validate_every: int | None = Field(default=None, ge=1)
    precision: Literal["auto", "fp32", "bf16"] = "auto"


class RunSettings(Section):
    """How the work is carried out. No stage reruns when one of these changes."""

    device: Device = "auto"
    checkpoint_every: int = Field(default=1000, ge=1)
    decode_batch_size: int = Field(default=32, ge=1)
    master_address: str = "127.0.0.1"
    master_port: int = Field(default=29500, ge=1, le=65535)

    @field_validator("device", mode="before")
    @classmethod
    def _known_device(cls, name: object) -> object:
        """The Python API's callers give one too, and they expect this kind of error."""
        if name not in get_args(Device):
            choices = ", ".join(get_args(Device))
            raise PageqaError(f"there is no {name} device. Choose the device from {choices}.")
        return name
