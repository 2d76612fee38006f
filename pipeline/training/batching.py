"""Which examples make up each step. The seed alone decides, so a run can resume anywhere."""

from collections.abc import Iterator, Sequence
from itertools import count, islice
from math import ceil

import numpy as np

from pipeline.dataset.vectors import Example
from pipeline.settings import TrainSettings


def evidence_length(example: Example) -> int:
    """Batches go by this and not by the answer's length, which would skew when EOS is learnt."""
    return sum(map(len, example.facts)) + sum(map(len, example.history))


def in_batches(examples: Sequence[Example], size: int) -> list[list[Example]]:
    ordered = sorted(examples, key=evidence_length)
    return [ordered[start : start + size] for start in range(0, len(ordered), size)]


class Schedule:
    def __init__(self, examples: Sequence[Example], settings: TrainSettings) -> None:
        self._examples, self._settings = examples, settings
        self.steps_per_epoch = ceil(len(examples) / settings.batch_size)
        steps = settings.epochs * self.steps_per_epoch
        self.steps = min(steps, settings.max_steps or steps)

    def batches(self, steps_done: int = 0) -> Iterator[list[Example]]:
        first_epoch, skipped = divmod(steps_done, self.steps_per_epoch)
        endless = (batch for epoch in count(first_epoch) for batch in self._epoch(epoch))
        return islice(endless, skipped, skipped + self.steps - steps_done)

    def _epoch(self, epoch: int) -> list[list[Example]]:
        rng, size = np.random.default_rng([self._settings.seed, epoch]), self._settings.batch_size
        shuffled = [self._examples[place] for place in rng.permutation(len(self._examples))]
        pool = size * self._settings.sorted_batches
        pools = (shuffled[start : start + pool] for start in range(0, len(shuffled), pool))
        batches = [batch for examples in pools for batch in in_batches(examples, size)]
        return [batches[place] for place in rng.permutation(len(batches))]
