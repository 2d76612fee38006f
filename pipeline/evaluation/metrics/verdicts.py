"""Whether a system says yes or no as the references do."""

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


class VerdictShare(Metric):
    def score(self, prediction: Prediction) -> float | None:
        return prediction.verdict in SIDES if _truth(prediction) else None


class VerdictFlips(Metric):
    """Who asks may change what else is said, but not whether the product does the thing."""

    def score(self, prediction: Prediction) -> float | None:
        if not prediction.swapped or not statement_of(prediction.example["question"]):
            return None
        return {prediction.verdict, prediction.swapped.verdict} == set(SIDES)


def _truth(prediction: Prediction) -> str | None:
    verdict = agreed_verdict(references_of(prediction.example))
    return verdict if verdict in SIDES else None
