"""The `train`, `finetune` and `run` params. Defaults are the paper's (section 5.4)."""

from dataclasses import dataclass
from typing import Literal

from pipeline.settings import Settings, bounded


@dataclass(frozen=True)
class TrainSettings(Settings):
    seed: int = 1  # One of the `seeds` param.
    epochs: int = bounded(20, ge=1)
    max_steps: int | None = bounded(None, ge=1)
    batch_size: int = bounded(32, ge=1)
    sorted_batches: int = bounded(16, ge=1)
    vote_weight: float = bounded(0.0, ge=0, le=100)
    helpful_steps: int = bounded(0, ge=0)
    learning_rate: float = bounded(1e-4, gt=0)
    warmup_steps: int = bounded(0, ge=0)
    decay: Literal["none", "linear", "plateau"] = "none"
    patience: int | None = bounded(None, ge=1)
    min_improvement: float = bounded(0.0, ge=0)
    clip_norm: float = bounded(1.0, gt=0)
    validate_every: int | None = bounded(None, ge=1)
    precision: Literal["auto", "fp32", "bf16"] = "auto"
    compile: bool = False
    processes: int = bounded(1, ge=1, le=1024)
    nodes: int = bounded(1, ge=1)


@dataclass(frozen=True)
class FinetuneSettings(Settings):
    """For a pretrained model, these take the place of the training params of the same names."""

    epochs: int = bounded(3, ge=1)
    max_steps: int | None = bounded(None, ge=1)
    batch_size: int = bounded(32, ge=1)
    vote_weight: float = bounded(0.0, ge=0, le=100)
    helpful_steps: int = bounded(0, ge=0)
    learning_rate: float = bounded(5e-4, gt=0)
    warmup_steps: int = bounded(20, ge=0)
    decay: Literal["none", "linear", "plateau"] = "linear"
    validate_every: int | None = bounded(None, ge=1)
    precision: Literal["auto", "fp32", "bf16"] = "auto"


@dataclass(frozen=True)
class RunSettings(Settings):
    """How the work is carried out. No stage reruns when one of these changes."""

    device: Literal["auto", "cuda", "mps", "cpu"] = "auto"
    checkpoint_every: int = bounded(1000, ge=1)
    decode_batch_size: int = bounded(32, ge=1)
    master_address: str = "127.0.0.1"
    master_port: int = bounded(29500, ge=1, le=65535)
