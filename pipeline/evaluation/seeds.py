"""The luck of training: how far a mean would move if its system were trained with other seeds."""

import math
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

import pandas as pd


class Noise(NamedTuple):
    """One source of chance in a mean."""

    variance: float = 0.0
    freedom: float = math.inf  # The degrees of freedom with which that is known.


def combined(noises: Iterable[Noise]) -> Noise:
    """Of independent sources, with Welch and Satterthwaite's degrees of freedom."""
    real = [noise for noise in noises if noise.variance]
    total = sum(noise.variance for noise in real)
    doubt = sum(noise.variance**2 / noise.freedom for noise in real)
    return Noise(total, total**2 / doubt if doubt else math.inf)


def seed_noise(scores: pd.Series) -> Noise:
    """`scores` are by seed, question and example.

    Seeds' means differ a little even if each seed is only better on some questions and worse on
    others. Resampling the questions counts that part already, so it is taken off.
    """
    scores = scores.dropna()
    by_seed = scores.groupby(level="seed")
    if (seeds := by_seed.ngroups) < 2:
        return Noise()
    centred = scores - by_seed.transform("mean")
    residuals = centred - centred.groupby(level="example_id").transform("mean")
    squares = (residuals.groupby(level=["seed", "question_id"]).sum() ** 2).sum()
    counted = squares / (seeds - 1) / (len(scores) / seeds) ** 2
    return Noise(max(float(by_seed.mean().var() - counted), 0) / seeds, seeds - 1)


def noise_by_system(scores: Mapping[str, pd.Series], trained: Collection[str]) -> dict[str, Noise]:
    """One of `trained` that has a single seed is taken to vary as those with several do."""
    found = {system: seed_noise(each) for system, each in scores.items()}
    known = [found[name] for name in found if name in trained and found[name].freedom < math.inf]
    if not known:
        return found
    freedom = sum(noise.freedom for noise in known)
    # Of one seed, and so no longer divided by their number.
    variance = sum(each.variance * (each.freedom + 1) * each.freedom for each in known) / freedom
    single = (name for name in found if name in trained and found[name].freedom == math.inf)
    return found | dict.fromkeys(single, Noise(variance, freedom))
