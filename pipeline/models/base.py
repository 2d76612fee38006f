"""What the trainer and the beam search ask of a model."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from importlib import import_module
from itertools import chain
from pathlib import Path
from typing import NamedTuple, Protocol

import torch
from torch import Tensor, nn

from pipeline.dataset.vectors import Example
from pipeline.dataset.vocabulary import UNK, Vocabulary
from pipeline.models.architecture import Architecture
from pipeline.models.batch import Batch, collate
from pipeline.models.params import ModelSettings


class Losses(NamedTuple):
    """Sums over a batch. The trainer divides them by the number of answer tokens."""

    objective: Tensor
    log_p: Tensor  # [answer tokens], unsmoothed: what checkpoints are chosen by.
    penalty: Tensor  # A term in the weights alone, which counts once however a batch is shared out.

    @property
    def nll(self) -> Tensor:
        return -self.log_p.sum()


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
    warning = ""  # Why its answers should not be trusted, if training found a reason.

    def __init__(
        self, settings: ModelSettings, parts: Architecture, vocab_size: int, bow_size: int
    ) -> None:
        super().__init__()
        self.settings, self.parts = settings, parts
        self.vocab_size, self.bow_size = vocab_size, bow_size
        self.create_layers()

    @abstractmethod
    def create_layers(self) -> None: ...

    @abstractmethod
    def forward(self, batch: Batch) -> Losses: ...

    @abstractmethod
    def start_decoding(self, batch: Batch) -> Decoding: ...

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def prepare(self, train: Sequence[Example], vocabulary: Vocabulary) -> None:
        """Set the weights that start from something other than chance."""

    def in_own_tokens(self, examples: Sequence[Example]) -> list[Example]:
        """A pretrained model has its own ids, and makes them from the examples' texts."""
        return list(examples)

    def spell(self, ids: list[int]) -> list[str]:
        """The pieces of text for a pretrained model's ids."""
        raise NotImplementedError

    def save_checkpoint(self, folder: Path) -> None:
        """What a pretrained model needs to be built again, besides its weights."""
        raise NotImplementedError

    def collate(self, examples: Sequence[Example]) -> Batch:
        """A batch, on the host, of only what this system may see."""
        seen = [self.as_seen(example) for example in examples]
        return collate(seen, self.bow_size if self.parts.topics else 0)

    def as_seen(self, example: Example) -> Example:
        facts, history, parts = example.facts, example.history, self.parts
        if parts.history == "as_facts":
            facts = facts + history
        if parts.history != "memory":
            history = []
        answer = example.answer
        if max(answer, default=0) >= self.vocab_size:
            # A word that this system can neither spell nor copy is UNK to it.
            copyable = set(chain(example.question, *facts, *history)) if parts.pointer else set()
            answer = [id if id < self.vocab_size or id in copyable else UNK for id in answer]
        return replace(example, answer=answer, facts=facts, history=history)

    def answer_losses(self, log_p: Tensor, mean_log_p: Tensor) -> Losses:
        """The smoothed likelihood, from each gold word's log-probability and the mean word's."""
        smoothing, nll = self.settings.label_smoothing, -log_p.sum()
        objective = (1 - smoothing) * nll - smoothing * mean_log_p.sum()
        return Losses(objective, log_p, torch.zeros_like(nll))

    def repeated_layers(self) -> list[nn.Module]:
        """The parts worth compiling: identical layers share their compiled code."""
        return []

    def diagnose(self, examples: Sequence[Example]) -> dict[str, float]:
        """Figures that show whether the trained model's parts are in use."""
        return {}

    def topics(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """θ as [examples, K] and β as [K, BoW words], from a model that has topics."""
        raise NotImplementedError

    def word_sources(self, batch: Batch) -> list[str]:
        """Where each answer token most likely came from."""
        return ["vocabulary"] * len(batch.targets)


def build_generator(
    parts: Architecture, settings: ModelSettings, vocab_size: int, bow_size: int
) -> Generator:
    module = import_module(f"{__package__}.{parts.module}")
    return getattr(module, parts.class_name)(settings, parts, vocab_size, bow_size)
