"""Which examples make up each step. The seed alone decides, so a run can resume anywhere."""

from collections.abc import Iterator, Sequence
from itertools import chain, count, islice
from math import ceil

import numpy as np

from pipeline.dataset.vectors import Example
from pipeline.training.params import TrainSettings

Batches = list[list[Example]]


def evidence_length(example: Example) -> int:
    """Batches go by this and not by the answer's length, which would skew when EOS is learnt."""
    return sum(map(len, example.facts)) + sum(map(len, example.history))


def in_batches(examples: Sequence[Example], size: int) -> Batches:
    ordered = sorted(examples, key=evidence_length)
    return [ordered[start : start + size] for start in range(0, len(ordered), size)]


class Schedule:
    def __init__(self, examples: Sequence[Example], settings: TrainSettings) -> None:
        self._examples, self._settings = examples, settings
        self.steps_per_epoch = ceil(len(examples) / settings.batch_size)
        steps = settings.epochs * self.steps_per_epoch
        self.steps = min(steps, settings.max_steps or steps)

    def batches(self, steps_done: int = 0) -> Iterator[list[Example]]:
        helpful = [example for example in self._examples if example.helpful]
        last = min(self.steps, self._settings.helpful_steps) if helpful else 0
        first = self.steps - last
        return chain(
            self._steps(self._examples, min(steps_done, first), first),
            self._steps(helpful, max(0, steps_done - first), last),
        )

    def _steps(self, examples: Sequence[Example], start: int, stop: int) -> Iterator[list[Example]]:
        epoch, skipped = divmod(start, ceil(len(examples) / self._settings.batch_size) or 1)
        endless = (batch for number in count(epoch) for batch in self._epoch(examples, number))
        return islice(endless, skipped, skipped + stop - start)

    def _epoch(self, examples: Sequence[Example], epoch: int) -> Batches:
        settings, rng = self._settings, np.random.default_rng([self._settings.seed, epoch])
        if not settings.vote_weight:
            batches = list(chain(*self._pools(examples, rng.permutation(len(examples)))))
            return [batches[place] for place in rng.permutation(len(batches))]
        # Sorting by Gumbel keys draws without replacement, in proportion to the weights.
        logs = settings.vote_weight * np.log1p([example.upvotes for example in examples])
        pools = self._pools(examples, np.argsort(-logs - rng.gumbel(size=len(examples))))
        return [pool[place] for pool in pools for place in rng.permutation(len(pool))]

    def _pools(self, examples: Sequence[Example], order: np.ndarray) -> list[Batches]:
        size, drawn = self._settings.batch_size, [examples[place] for place in order]
        pool = size * self._settings.sorted_batches
        return [in_batches(drawn[at : at + pool], size) for at in range(0, len(drawn), pool)]
