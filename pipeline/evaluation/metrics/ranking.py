"""Whether the evidence that a system puts first answers the question, by people's labels."""

from collections.abc import Sequence
from statistics import median_high

from pipeline.dataset.labels import ANSWERS_IT, judgements_of
from pipeline.evaluation.metrics.base import Metric, Prediction


class ReciprocalRank(Metric):
    def score(self, prediction: Prediction) -> float | None:
        hits = _hits(prediction)
        if not hits or ANSWERS_IT not in prediction.example["labels"]:
            return None
        return 1 / (hits.index(True) + 1) if any(hits) else 0


class PrecisionAtOne(ReciprocalRank):
    def score(self, prediction: Prediction) -> float | None:
        reciprocal = super().score(prediction)
        return None if reciprocal is None else reciprocal == 1


class PrecisionAtFull(Metric):
    """As if the system never declined. Questions that nothing answers count too."""

    def score(self, prediction: Prediction) -> float | None:
        hits = _hits(prediction)
        return hits[0] if hits else None


class Precision(PrecisionAtFull):
    def score(self, prediction: Prediction) -> float | None:
        return None if prediction.abstained else super().score(prediction)


class PrecisionAtHalf(PrecisionAtFull):
    """A system with no confidence cannot choose, so all of its answers count."""

    def score_many(self, predictions: Sequence[Prediction]) -> list[float | None]:
        confidences = [each.confidence or 0 for each in predictions]
        middle = median_high(confidences or [0])
        pairs = zip(predictions, confidences, strict=True)
        return [self.score(each) if confidence >= middle else None for each, confidence in pairs]


class Coverage(Metric):
    def score(self, prediction: Prediction) -> float:
        return not prediction.abstained and bool(prediction.text.strip())


def _hits(prediction: Prediction) -> list[bool]:
    judgements = judgements_of(prediction.example)
    return [judgements[place].answers_it for place in prediction.ranking] if judgements else []
