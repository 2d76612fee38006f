"""Intervals and paired tests. Answers to one question are alike, so questions are resampled.

Scores are Series with a `question_id` level in their index, and NaN where undefined. `by` names
another level to resample.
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
    p: float | None = None  # The two-sided p-value, if the mean is of differences.


def estimate(scores: pd.Series, resamples: int, by: str = "question_id") -> Estimate:
    """The mean over answers, with its percentile bootstrap interval."""
    sums, counts = _grouped(scores, by)
    mean = float(sums.sum() / counts.sum()) if len(sums) else None
    size = int(counts.sum())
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


def compare(one: pd.Series, other: pd.Series, resamples: int, by: str = "question_id") -> Estimate:
    """The mean of `one` minus `other` where both are defined, with its interval and p-value."""
    differences = one - other
    return estimate(differences, resamples, by)._replace(p=p_value(differences, resamples, by))


def p_value(differences: pd.Series, resamples: int, by: str = "question_id") -> float | None:
    """Fisher's two-sided randomisation test, which flips the sign of each group at random."""
    sums, _ = _grouped(differences, by)
    if len(sums) < 2:
        return None
    test = scipy.stats.permutation_test(
        (sums,), np.sum, permutation_type="samples", n_resamples=resamples, batch=BATCH, rng=SEED
    )
    return float(test.pvalue)


def _grouped(scores: pd.Series, by: str) -> tuple[np.ndarray, np.ndarray]:
    groups = scores.dropna().groupby(level=by)
    return groups.sum().to_numpy(float), groups.size().to_numpy()
