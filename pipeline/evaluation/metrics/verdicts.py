"""Whether a system says yes or no as the references do."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from statistics import fmean

from pipeline.dataset.labels import references_of
from pipeline.evaluation.metrics.base import Metric, Prediction
from pipeline.grounding.verdicts import agreed_verdict, statement_of

SIDES = ("yes", "no")


class VerdictAccuracy(Metric):
    """The mean of the recalls of yes and of no, so that always saying one of them scores 0.5."""

    def score_many(self, predictions: Sequence[Prediction]) -> list[float | None]:
        """Each answer gets that mean plus its own pull on it (its influence function).

        The values then average to the mean, and resampling them gives its interval.
        """
        truths = [_truth(each) if each.verdict in SIDES else None for each in predictions]
        hits = [each.verdict == truth for each, truth in zip(predictions, truths, strict=True)]
        by_side = {
            side: [hit for hit, truth in zip(hits, truths, strict=True) if truth == side]
            for side in SIDES
        }
        if not all(by_side.values()):
            return [None] * len(predictions)
        counted = sum(map(len, by_side.values()))
        recalls = {side: fmean(found) for side, found in by_side.items()}
        weights = {side: counted / (2 * len(found)) for side, found in by_side.items()}
        balanced = fmean(recalls.values())
        return [
            balanced + weights[truth] * (hit - recalls[truth]) if truth else None
            for hit, truth in zip(hits, truths, strict=True)
        ]


class VerdictAuc(Metric):
    """Of `yes_chance`. Unlike accuracy, it does not depend on where a system draws the line."""

    def score_many(self, predictions: Sequence[Prediction]) -> list[float | None]:
        """As for accuracy, each answer gets the whole figure plus its own pull on it (DeLong's)."""
        rows = [
            (None, 0) if each.yes_chance is None else (_truth(each), each.yes_chance)
            for each in predictions
        ]
        yes, no = (sorted(chance for truth, chance in rows if truth == side) for side in SIDES)
        if not (yes and no):
            return [None] * len(predictions)
        area, counted = fmean(_share_below(no, chance) for chance in yes), len(yes) + len(no)

        def pull(truth: str, chance: float) -> float:
            if truth == "yes":
                return (_share_below(no, chance) - area) * counted / len(yes)
            return (1 - _share_below(yes, chance) - area) * counted / len(no)

        return [area + pull(truth, chance) if truth else None for truth, chance in rows]


class VerdictShare(Metric):
    def score(self, prediction: Prediction) -> float | None:
        return prediction.verdict in SIDES if _truth(prediction) else None


class VerdictFlips(Metric):
    """Who asks may change what else is said, but not whether the product does the thing."""

    def score(self, prediction: Prediction) -> float | None:
        if not prediction.swapped or not statement_of(prediction.example["question"]):
            return None
        return {prediction.verdict, prediction.swapped.verdict} == set(SIDES)


def _share_below(ordered: list[float], value: float) -> float:
    """A tie counts as a half."""
    return (bisect_left(ordered, value) + bisect_right(ordered, value)) / (2 * len(ordered))


def _truth(prediction: Prediction) -> str | None:
    verdict = agreed_verdict(references_of(prediction.example))
    return verdict if verdict in SIDES else None
