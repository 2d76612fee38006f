"""Which examples make up each step. The seed alone decides, so a run can resume anywhere."""

from collections.abc import Iterator, Sequence
from itertools import chain, count, islice
from math import ceil

import numpy as np

from pipeline.dataset.vectors import Example
from pipeline.training.params import TrainSettings

Batches = list[list[Example]]
FEWEST_STEPS_TO_VALIDATE = 20


def evidence_length(example: Example) -> int:
    """The sort key for batching. Sorting by answer length would skew when EOS is learnt."""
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

    def fitted_settings(self) -> TrainSettings:
        """With a warm-up and validations that suit the number of examples."""
        settings = self._settings
        interval, warmup = settings.validate_every or self.steps_per_epoch, settings.warmup_steps
        if settings.patience:
            # Or a small data set would be learnt by heart before the first validation.
            interval = min(interval, max(self.steps_per_epoch, FEWEST_STEPS_TO_VALIDATE))
            warmup = min(warmup, interval)
        if warmup >= self.steps:
            warmup = self.steps // 10
        return settings.replace(validate_every=interval, warmup_steps=warmup)

    def batches(self, steps_done: int = 0) -> Iterator[list[Example]]:
        """The remaining batches: of all examples, then of helpful ones for the last steps."""
        helpful = [example for example in self._examples if example.helpful]
        helpful_steps = min(self.steps, self._settings.helpful_steps) if helpful else 0
        main_steps = self.steps - helpful_steps
        return chain(
            self._steps(self._examples, min(steps_done, main_steps), main_steps),
            self._steps(helpful, max(0, steps_done - main_steps), helpful_steps),
        )

    def _steps(self, examples: Sequence[Example], start: int, stop: int) -> Iterator[list[Example]]:
        steps_per_epoch = max(1, ceil(len(examples) / self._settings.batch_size))
        epoch, skipped = divmod(start, steps_per_epoch)
        endless = (batch for number in count(epoch) for batch in self._epoch(examples, number))
        return islice(endless, skipped, skipped + stop - start)

    def _epoch(self, examples: Sequence[Example], epoch: int) -> Batches:
        settings, rng = self._settings, np.random.default_rng([self._settings.seed, epoch])
        if not settings.vote_weight:
            pools = self._pools(examples, rng.permutation(len(examples)))
            batches = [batch for pool in pools for batch in pool]
            return [batches[place] for place in rng.permutation(len(batches))]
        # Sorting by Gumbel keys draws without replacement, in proportion to the weights.
        log_weights = settings.vote_weight * np.log1p([example.upvotes for example in examples])
        pools = self._pools(examples, np.argsort(-log_weights - rng.gumbel(size=len(examples))))
        return [pool[place] for pool in pools for place in rng.permutation(len(pool))]

    def _pools(self, examples: Sequence[Example], order: np.ndarray) -> list[Batches]:
        """Cut the examples, in this order, into pools, and each pool into batches by length."""
        shuffled = [examples[place] for place in order]
        batch_size = self._settings.batch_size
        pool_size = batch_size * self._settings.sorted_batches
        return [
            in_batches(shuffled[start : start + pool_size], batch_size)
            for start in range(0, len(shuffled), pool_size)
        ]
