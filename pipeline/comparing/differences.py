"""One score at two revisions, against the noise of the test set and that of training."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import pandas as pd
import scipy

from pipeline.evaluation.significance import LEVEL

BETTER, WORSE, ONE_SEED, NO_DIFFERENCE = "better", "worse", "one seed cannot tell", "not shown"
IDENTICAL = "identical"
ROUNDING = 1e-5  # Of the score. Less than this is the processor's doing, and no difference.


@dataclass(frozen=True)
class Difference:
    before: float
    after: float
    sign: int
    error: float  # The standard error of after less before.
    freedom: float  # Its degrees of freedom.
    question_error: float  # The part of `error` that is from the test set.
    questions: int
    seed_range: float  # Of the seeds' means, before.
    seeds: tuple[int, int]
    lacks_seeds: bool  # Then `error` leaves the noise of training out.
    is_identical: bool
    # These depend on how many differences are tested together.
    interval: tuple[float, float] | None = None
    p: float | None = None
    verdict: str = IDENTICAL

    @property
    def change(self) -> float:
        return self.after - self.before


def difference(before: pd.Series, after: pd.Series, sign: int, is_fitted: bool) -> Difference:
    """Both are indexed by seed, question and example, and need not cover the same examples."""
    by_example = [
        side.groupby(level=["question_id", "example_id"]).mean() for side in (before, after)
    ]
    pulls = _pulls(by_example[1]).sub(_pulls(by_example[0]), fill_value=0)
    questions = len(pulls)
    # Each part is a variance and its degrees of freedom.
    parts = (
        [((pulls**2).sum() * questions / (questions - 1), questions - 1)] if questions > 1 else []
    )
    by_seed = [side.groupby(level="seed").mean() for side in (before, after)]
    spreads = [(means.var(), len(means) - 1) for means in by_seed if len(means) > 1]
    if is_fitted and spreads:
        # Pooled, so that a side with one seed is taken to vary as the other does.
        freedom = sum(count for _, count in spreads)
        pooled = sum(variance * count for variance, count in spreads) / freedom
        parts.append((pooled * sum(1 / len(means) for means in by_seed), freedom))
    variance = sum(each for each, _ in parts)
    gaps = (by_example[1] - by_example[0]).abs()
    return Difference(
        before=float(by_example[0].mean()),
        after=float(by_example[1].mean()),
        sign=sign,
        error=math.sqrt(variance) if questions > 1 else math.inf,
        # Welch and Satterthwaite's.
        freedom=variance**2 / sum(v**2 / n for v, n in parts)
        if variance
        else max(questions - 1, 1),
        question_error=math.sqrt(parts[0][0]) if questions > 1 else math.inf,
        questions=questions,
        seed_range=float(by_seed[0].max() - by_seed[0].min()),
        seeds=(len(by_seed[0]), len(by_seed[1])),
        lacks_seeds=is_fitted and not spreads,
        is_identical=bool((gaps <= ROUNDING * by_example[0].abs().mean()).all()),
    )


def _pulls(scores: pd.Series) -> pd.Series:
    """How far each question moves the mean. Answers to one question are alike, so go together."""
    return (scores - scores.mean()).groupby(level="question_id").sum() / len(scores)


def judged(differences: Sequence[Difference], margin: float) -> list[Difference]:
    """With Bonferroni's correction over those that are not identical.

    One seed says nothing of training's luck, and two say little. So a difference also counts if its
    interval over questions is beyond `margin` of the score, and with one seed it counts only then.
    """
    tests = sum(not each.is_identical for each in differences)
    return [each if each.is_identical else _judge(each, tests, margin) for each in differences]


def _judge(found: Difference, tests: int, margin: float) -> Difference:
    if math.isinf(found.error):
        return replace(found, verdict=NO_DIFFERENCE)
    t, size = scipy.stats.t(found.freedom), abs(found.change)
    p = 2 * t.sf(size / found.error) if found.error else float(size == 0)
    p = min(1.0, float(p) * tests)
    half = float(t.isf(LEVEL / 2 / tests)) * found.error
    least = size - scipy.stats.t.isf(LEVEL / 2 / tests, found.questions - 1) * found.question_error
    is_beyond_luck = least > max(margin * abs(found.before), found.seed_range)
    if is_beyond_luck or (p < LEVEL and not found.lacks_seeds):
        verdict = BETTER if found.sign * found.change > 0 else WORSE
    else:
        verdict = ONE_SEED if p < LEVEL else NO_DIFFERENCE
    return replace(found, interval=(found.change - half, found.change + half), p=p, verdict=verdict)
