"""What the trainer and the beam search ask of a model."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple, Protocol

import torch
from torch import Tensor, nn

from pipeline.dataset.vectors import Example
from pipeline.models.batch import Batch


class Losses(NamedTuple):
    """Sums over a batch. The trainer divides them by the number of answer tokens."""

    objective: Tensor
    nll: Tensor  # Of the answers alone, unsmoothed: what checkpoints are chosen by.
    penalty: Tensor  # A term in the weights alone, which counts once however a batch is shared out.


class Decoding(Protocol):
    """A batch of answers being written, each with several beams."""

    def step(self, tokens: Tensor) -> Tensor:
        """[examples, beams] last tokens -> [examples, beams, words] next-word probabilities."""

    def follow(self, parents: Tensor) -> None:
        """Continue from these beams, given as [examples, beams]. Their number may change."""

    def keep(self, examples: Tensor) -> None:
        """Drop all but these examples."""


class Generator(nn.Module, ABC):
    noise_size = 0  # Columns of Batch.noise that training must supply.

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    @abstractmethod
    def collate(self, examples: Sequence[Example]) -> Batch:
        """A batch, on the host, of only what this system may see."""

    @abstractmethod
    def forward(self, batch: Batch) -> Losses: ...

    @abstractmethod
    def start_decoding(self, batch: Batch) -> Decoding: ...

    def repeated_layers(self) -> list[nn.Module]:
        """The parts worth compiling: identical layers share their compiled code."""
        return []

    def diagnose(self, examples: Sequence[Example]) -> dict[str, float]:
        """Figures that show whether the trained model's parts are in use."""
        return {}
