"""One score at two revisions: the tables' test, with allowance for many tests and for seeds."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import pandas as pd
import scipy

from pipeline.evaluation.seeds import Noise, combined
from pipeline.evaluation.significance import LEVEL, Estimate, paired_tests

BETTER, WORSE, ONE_SEED, NO_DIFFERENCE = "better", "worse", "one seed cannot tell", "not shown"
IDENTICAL = "identical"
ROUNDING = 1e-5  # Of the score. Less than this is the processor's doing, and no difference.


@dataclass(frozen=True)
class Difference:
    before: float
    after: float
    sign: int
    changes: pd.Series  # By question and example. Their mean is after less before.
    resamples: int
    seeds: tuple[int, int]
    seed_range: float  # Of the seeds' means, before.
    seed_variance: float  # What the luck of training adds to the variance of the change.
    lacks_seeds: bool  # Then that luck is unknown.
    is_identical: bool
    # These depend on how many differences are tested together.
    interval: tuple[float, float] | None = None
    p: float | None = None
    verdict: str = IDENTICAL

    @property
    def change(self) -> float:
        return self.after - self.before


def difference(
    before: pd.Series, after: pd.Series, sign: int, is_fitted: bool, resamples: int
) -> Difference:
    """Both are indexed by seed, question and example, and need not cover the same examples."""
    old, new = (
        side.groupby(level=["question_id", "example_id"]).mean() for side in (before, after)
    )
    examples = old.index.union(new.index)
    by_seed = [side.groupby(level="seed").mean() for side in (before, after)]
    seeds = len(by_seed[0]), len(by_seed[1])
    # Pooled, so that a side with one seed is taken to vary as the other does.
    squares = sum(((means - means.mean()) ** 2).sum() for means in by_seed)
    pooled = squares / (sum(seeds) - 2) if is_fitted and max(seeds) > 1 else 0
    return Difference(
        before=float(old.mean()),
        after=float(new.mean()),
        sign=sign,
        changes=_spread_over(examples, new) - _spread_over(examples, old),
        resamples=resamples,
        seeds=seeds,
        seed_range=float(by_seed[0].max() - by_seed[0].min()),
        seed_variance=pooled * (1 / seeds[0] + 1 / seeds[1]),
        lacks_seeds=is_fitted and max(seeds) == 1,
        is_identical=bool(((new - old).abs() <= ROUNDING * old.abs().mean()).all()),
    )


def _spread_over(examples: pd.Index, scores: pd.Series) -> pd.Series:
    """A score for every example, with the same mean, which each example moves as far as before."""
    mean, lacking = scores.mean(), len(examples) / len(scores) - 1
    return (scores + lacking * (scores - mean)).reindex(examples, fill_value=mean)


def judged(differences: Sequence[Difference], margin: float) -> list[Difference]:
    """With Bonferroni's correction over those that are not identical."""
    moved = [each for each in differences if not each.is_identical]
    tests = iter(paired_tests([each.changes for each in moved], [each.resamples for each in moved]))
    return [
        each if each.is_identical else _judge(each, next(tests), len(moved), margin)
        for each in differences
    ]


def _judge(found: Difference, test: Estimate, tests: int, margin: float) -> Difference:
    """The p-value is never below the tables', and the interval never narrower.

    Resampling cannot reach the far tail that many tests call for, nor say anything of three seeds.
    So both are allowed for by widening the tables' interval, with Student's t for the tail.
    """
    if test.p is None:
        return replace(found, verdict=NO_DIFFERENCE)
    by_question = found.changes.groupby(level="question_id").mean()
    # With too few questions for an interval, their own range stands in.
    bounds = test.interval or (by_question.min(), by_question.max())
    reach = max(abs(bound - found.change) for bound in bounds)
    question_error, freedom = reach / scipy.stats.norm.isf(LEVEL / 2), len(by_question) - 1.0
    tail, size = LEVEL / 2 / tests, abs(found.change)
    least = size - scipy.stats.t.isf(tail, freedom) * question_error
    error, highest_p = question_error, min(1, tests * test.p)
    if found.seed_variance:
        luck = Noise(found.seed_variance, sum(found.seeds) - 2)
        variance, freedom = combined([Noise(question_error**2, freedom), luck])
        error, highest_p = math.sqrt(variance), 1
    tail_p = 2 * scipy.stats.t.sf(size / error, freedom) if error else 0
    p = float(max(test.p, min(tests * tail_p, highest_p)))
    half = float(scipy.stats.t.isf(tail, freedom) * error)
    # One seed says nothing of training's luck, and two say little. So the margin stands in for it.
    is_large = least > max(margin * abs(found.before), found.seed_range)
    if (is_large and (test.p < LEVEL or not test.interval)) or (
        p < LEVEL and not found.lacks_seeds
    ):
        verdict = BETTER if found.sign * found.change > 0 else WORSE
    else:
        verdict = ONE_SEED if p < LEVEL else NO_DIFFERENCE
    return replace(found, interval=(found.change - half, found.change + half), p=p, verdict=verdict)
