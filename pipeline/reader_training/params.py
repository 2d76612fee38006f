"""The `reader` params."""

from typing import Literal

from pydantic import Field

from pipeline.params import Section
from pipeline.text.pretrained import CHECKER, REVISIONS


class ReaderTraining(Section):
    base: str = Field(default=CHECKER, min_length=1)
    revision: str | None = REVISIONS[CHECKER]
    start_from: str | None = None
    seed: int = 1
    epochs: int = Field(default=2, ge=1)
    batch_size: int = Field(default=32, ge=1)
    learning_rate: float = Field(default=1e-4, gt=0)
    frozen_layers: int = Field(default=2, ge=0)
    precision: Literal["auto", "fp32", "bf16"] = "auto"


class ReaderParams(Section):
    train: ReaderTraining = ReaderTraining()
    useful: float = Field(default=0.9, gt=0, le=1)
