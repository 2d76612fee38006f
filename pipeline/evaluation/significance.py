"""Intervals and paired tests. Answers to one question are alike, so questions are resampled.

Scores are Series with a `question_id` level in their index, and NaN where undefined. `by` names
another level to resample. `seeds` is the noise that training adds, from `seeds.py`.
"""

import math
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import scipy  # Loads scipy.stats on first use, so the tables need not wait for it.

from pipeline.evaluation.seeds import Noise, combined

LEVEL = 0.05
SEED = 0
FEWEST_QUESTIONS = 10  # For an interval. With fewer, the bootstrap's is far too narrow.
BATCH = 1000  # Resamples held in memory at once.


class Estimate(NamedTuple):
    mean: float | None
    size: int
    interval: tuple[float, float] | None = None
    p: float | None = None  # The two-sided p-value, if the mean is of differences.


class _Grouped(NamedTuple):
    """By question."""

    sums: np.ndarray
    counts: np.ndarray

    @classmethod
    def of(cls, scores: pd.Series, by: str) -> "_Grouped":
        groups = scores.dropna().groupby(level=by)
        return cls(groups.sum().to_numpy(float), groups.size().to_numpy())

    @property
    def noise(self) -> Noise:
        """Of the mean, from the choice of questions."""
        answers, freedom = self.counts.sum(), len(self.sums) - 1
        pulls = (self.sums - self.counts * self.sums.sum() / answers) / answers
        return Noise((pulls**2).sum() * (freedom + 1) / freedom, freedom)


def estimate(
    scores: pd.Series, resamples: int, by: str = "question_id", seeds: Sequence[Noise] = ()
) -> Estimate:
    """The mean over answers, with its percentile bootstrap interval."""
    grouped = _Grouped.of(scores, by)
    return _widened(_estimates([grouped], resamples)[0], grouped, seeds)


def p_value(differences: pd.Series, resamples: int, by: str = "question_id") -> float | None:
    """Fisher's two-sided randomisation test, which flips the sign of each group at random."""
    return _p_values([_Grouped.of(differences, by)], resamples)[0]


def least_p(resamples: int) -> float:
    """The test gives this when no resample is as far out as the data. The true one may be lower."""
    return 2 / (resamples + 1)


def compare(
    one: pd.Series,
    other: pd.Series,
    resamples: int,
    by: str = "question_id",
    seeds: Sequence[Noise] = (),
) -> Estimate:
    """The mean of `one` minus `other` where both are defined, with its interval and p-value."""
    grouped = _Grouped.of(one - other, by)
    found = _estimates([grouped], resamples)[0]._replace(p=_p_values([grouped], resamples)[0])
    return _widened(found, grouped, seeds)


def _widened(found: Estimate, grouped: _Grouped, seeds: Sequence[Noise]) -> Estimate:
    """A few seeds are too few to resample, so Student's t takes their place."""
    luck, mean = combined(seeds), found.mean
    if not luck.variance or mean is None or len(grouped.sums) < 2:
        return found
    total = combined([grouped.noise, luck])
    if found.p is not None:
        tail = scipy.stats.t.sf(abs(mean) / math.sqrt(total.variance), total.freedom)
        found = found._replace(p=max(found.p, float(2 * tail)))
    if found.interval:
        normal, student = scipy.stats.t.isf(LEVEL / 2, [math.inf, total.freedom]).tolist()
        below, above = (
            student * math.sqrt(((end - mean) / normal) ** 2 + luck.variance)
            for end in found.interval
        )
        found = found._replace(interval=(mean - below, mean + above))
    return found


def paired_tests(
    differences: Sequence[pd.Series], resamples: Sequence[int], by: str = "question_id"
) -> list[Estimate]:
    """Drawing the resamples takes most of the time, so tests of one size share them."""
    by_size: dict[tuple[int, int], dict[int, _Grouped]] = defaultdict(dict)
    for place, (each, draws) in enumerate(zip(differences, resamples, strict=True)):
        grouped = _Grouped.of(each, by)
        by_size[len(grouped.sums), draws][place] = grouped
    found: dict[int, Estimate] = {}
    for (_, draws), alike in by_size.items():
        samples = list(alike.values())
        results = zip(alike, _estimates(samples, draws), _p_values(samples, draws), strict=True)
        found |= {place: estimated._replace(p=p) for place, estimated, p in results}
    return [found[place] for place in sorted(found)]


def _estimates(samples: list[_Grouped], resamples: int) -> list[Estimate]:
    def means(drawn: np.ndarray, axis: int) -> np.ndarray:
        drawn = drawn.astype(int, copy=False)
        return np.array([sums[drawn].sum(axis) / n[drawn].sum(axis) for sums, n in samples])

    questions = len(samples[0].sums)
    found = [
        Estimate(float(sums.sum() / counts.sum()) if questions else None, int(counts.sum()))
        for sums, counts in samples
    ]
    if questions < FEWEST_QUESTIONS:
        return found
    bounds = scipy.stats.bootstrap(
        (np.arange(questions),),
        means,
        n_resamples=resamples,
        batch=BATCH,
        confidence_level=1 - LEVEL,
        method="percentile",
        rng=SEED,
    ).confidence_interval
    return [
        each._replace(interval=(float(low), float(high)))
        for each, low, high in zip(found, *bounds, strict=True)
    ]


def _p_values(samples: list[_Grouped], resamples: int) -> list[float | None]:
    questions = len(samples[0].sums)
    if questions < 2:
        return [None] * len(samples)
    test = scipy.stats.permutation_test(
        (np.ones(questions),),
        lambda signs, axis: np.stack([(signs * sums).sum(axis) for sums, _ in samples], -1),
        permutation_type="samples",
        n_resamples=resamples,
        batch=BATCH,
        rng=SEED,
    )
    return test.pvalue.tolist()


def best_of(scores: Mapping[str, pd.Series], names: Collection[str]) -> str | None:
    """The one with the highest mean, if any has a score."""
    defined = [name for name, row in scores.items() if name in names and row.notna().any()]
    return max(defined, key=lambda name: scores[name].mean(), default=None)


def earn_daggers(
    scores: Mapping[str, pd.Series],
    systems: Collection[str],
    baselines: Collection[str],
    resamples: int,
    by: str = "question_id",
    seeds: Mapping[str, Noise] | None = None,
) -> set[str]:
    """Those of `systems` that earn a †: significantly above the baseline with the highest mean.

    Higher scores must be better.
    """
    best = best_of(scores, baselines)
    if best is None:
        return set()
    winners = set()
    for name, row in scores.items():
        if name in systems and name not in baselines and (row - scores[best]).mean() > 0:
            p = compare(row, scores[best], resamples, by, noises_of(seeds, name, best)).p
            if p is not None and p < LEVEL:
                winners.add(name)
    return winners


def find_leader(
    scores: Mapping[str, pd.Series],
    sign: int,
    systems: Collection[str],
    controls: Collection[str],
    resamples: int,
    by: str = "question_id",
    seeds: Mapping[str, Noise] | None = None,
) -> dict[str, Any] | None:
    """The best of `systems`, less the next best and less the best of `controls`."""
    defined = [name for name, row in scores.items() if row.notna().any()]
    ranked = sorted(defined, key=lambda name: -sign * scores[name].mean())
    contenders = [name for name in ranked if name in systems]
    if not contenders:
        return None
    best = contenders[0]
    rivals = [*contenders[1:2], *[name for name in ranked if name in controls][:1]]
    own = scores[best]
    leads = {
        name: compare(own, scores[name], resamples, by, noises_of(seeds, best, name))._asdict()
        for name in rivals
    }
    return {"system": best, "mean": float(own.mean()), "leads": leads, "resamples": resamples}


def noises_of(seeds: Mapping[str, Noise] | None, *systems: str) -> list[Noise]:
    return [seeds[system] for system in systems] if seeds else []
