"""Intervals and paired tests. Answers to one question are alike, so questions are resampled.

Scores are Series with a `question_id` level in their index, and NaN where undefined.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
import scipy  # Loads scipy.stats on first use, so the tables need not wait for it.

LEVEL = 0.05
SEED = 0
FEWEST_QUESTIONS = 10  # For an interval. With fewer, the bootstrap's is far too narrow.
BATCH = 1000  # Resamples held in memory at once.


class Estimate(NamedTuple):
    mean: float | None
    size: int
    interval: tuple[float, float] | None = None
    p: float | None = None  # Of a difference: the chance of one so far from zero.


def estimate(scores: pd.Series, resamples: int) -> Estimate:
    """The mean over answers, with its percentile bootstrap interval."""
    sums, counts = _by_question(scores)
    mean, size = float(sums.sum() / counts.sum()) if len(sums) else None, int(counts.sum())
    if len(sums) < FEWEST_QUESTIONS:
        return Estimate(mean, size)
    low, high = scipy.stats.bootstrap(
        (sums, counts),
        lambda sums, counts, axis: sums.sum(axis) / counts.sum(axis),
        paired=True,
        n_resamples=resamples,
        batch=BATCH,
        confidence_level=1 - LEVEL,
        method="percentile",
        rng=SEED,
    ).confidence_interval
    return Estimate(mean, size, (float(low), float(high)))


def compare(one: pd.Series, other: pd.Series, resamples: int) -> Estimate:
    """`one` less `other`, where both are defined, with a two-sided randomisation test."""
    difference = estimate(one - other, resamples)
    sums, _ = _by_question(one - other)
    if len(sums) < 2:
        return difference
    test = scipy.stats.permutation_test(
        (sums,), np.sum, permutation_type="samples", n_resamples=resamples, batch=BATCH, rng=SEED
    )
    return difference._replace(p=float(test.pvalue))


def _by_question(scores: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    groups = scores.dropna().groupby(level="question_id")
    return groups.sum().to_numpy(float), groups.size().to_numpy()
