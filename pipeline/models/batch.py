"""Examples as tensors, with no padding.

Tokens lie end to end, so position-wise layers do no wasted work. Attention needs rectangles, and a
`Layout` converts between the two. Every index is worked out here on the host, so that a step on a
GPU never waits to learn a shape.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, is_dataclass, replace
from itertools import chain
from typing import Any, TypeVar

import numpy as np
import torch
from torch import Tensor

from pipeline.dataset.vectors import Example
from pipeline.dataset.vocabulary import BOS

Tensors = TypeVar("Tensors")


@dataclass(frozen=True)
class Layout:
    """Where each token sits in a padded [rows, width] grid."""

    mask: Tensor  # [rows, width], true at tokens
    slots: Tensor  # [tokens], places in the flattened grid
    rows: Tensor  # [tokens]
    positions: Tensor  # [tokens]

    @classmethod
    def of(cls, lengths: Sequence[int]) -> "Layout":
        width = max([1, *lengths])
        mask = np.arange(width) < np.array(lengths, dtype=np.int64)[:, None]
        slots = np.flatnonzero(mask)
        return cls(
            mask=torch.from_numpy(mask),
            slots=torch.from_numpy(slots),
            rows=torch.from_numpy(slots // width),
            positions=torch.from_numpy(slots % width),
        )

    @classmethod
    def full(cls, rows: int, width: int, device: torch.device) -> "Layout":
        slots = torch.arange(rows * width, device=device)
        mask = torch.ones(rows, width, dtype=torch.bool, device=device)
        return cls(mask, slots, slots // width, slots % width)

    @property
    def tokens(self) -> int:
        return len(self.slots)

    @property
    def is_full(self) -> bool:
        """True if there is no padding. Always false when compiling, to avoid a second graph."""
        return not torch.compiler.is_compiling() and self.tokens == self.mask.numel()

    def pad(self, packed: Tensor) -> Tensor:
        """[tokens, ...] -> [rows, width, ...], with zeros for padding."""
        if not self.is_full:
            grid = packed.new_zeros(self.mask.numel(), *packed.shape[1:])
            packed = grid.index_copy_(0, self.slots, packed)
        return packed.unflatten(0, self.mask.shape)

    def unpad(self, grid: Tensor) -> Tensor:
        """[rows, width, ...] -> [tokens, ...]"""
        flat = grid.flatten(0, 1)
        return flat if self.is_full else flat.index_select(0, self.slots)


@dataclass(frozen=True)
class Text:
    """Any number of sequences for each example."""

    ids: Tensor  # [tokens]
    by_sequence: Layout  # Of tokens, with a row for each sequence.
    by_example: Layout  # Of tokens, with a row for each example.
    grouping: Layout  # Of whole sequences, with a row for each example.

    @classmethod
    def of(cls, examples: Sequence[Sequence[list[int]]]) -> "Text":
        sequences = list(chain.from_iterable(examples))
        return cls(
            ids=_longs(chain.from_iterable(sequences)),
            by_sequence=Layout.of([len(sequence) for sequence in sequences]),
            by_example=Layout.of([sum(map(len, example)) for example in examples]),
            grouping=Layout.of([len(example) for example in examples]),
        )


@dataclass(frozen=True)
class Batch:
    question: Text
    facts: Text
    history: Text
    prefix: Text  # The decoder's input: BOS, then the answer without its last token.
    targets: Tensor  # [answer tokens]
    bow: Tensor  # [examples, BoW words], counts
    unknown_words: int  # The most out-of-vocabulary words that any example has.
    noise: Tensor | None = None  # [examples, noise size], standard normal; only in training
    progress: float = 1.0  # The share of training that is done.

    def __len__(self) -> int:
        return len(self.bow)


def bags_of_words(examples: Sequence[Example], bow_size: int) -> Tensor:
    bow = np.zeros((len(examples), bow_size), np.float32)
    if bow_size:
        for row, example in zip(bow, examples, strict=True):
            row[example.bow_words] = example.bow_counts
    return torch.from_numpy(bow)


def collate(examples: Sequence[Example], bow_size: int) -> Batch:
    return Batch(
        question=Text.of([[example.question] for example in examples]),
        facts=Text.of([example.facts for example in examples]),
        history=Text.of([example.history for example in examples]),
        prefix=Text.of([[[BOS, *example.answer[:-1]]] for example in examples]),
        targets=_longs(chain.from_iterable(example.answer for example in examples)),
        bow=bags_of_words(examples, bow_size),
        unknown_words=max(len(example.unknown) for example in examples),
    )


def to_device(value: Tensors, device: torch.device) -> Tensors:
    """Move a tensor, or all those in a dataclass. A copy to CUDA does not block the host."""
    result: Any = value
    if isinstance(value, Tensor):
        if device.type == "cuda":
            result = value.pin_memory().to(device, non_blocking=True)
        else:
            result = value.to(device)
    elif is_dataclass(value) and device.type != "cpu":
        names = [field.name for field in fields(value)]
        moved = {name: to_device(getattr(value, name), device) for name in names}
        result = replace(result, **moved)
    return result


def _longs(values: Iterable[int]) -> Tensor:
    return torch.from_numpy(np.fromiter(values, np.int64))
