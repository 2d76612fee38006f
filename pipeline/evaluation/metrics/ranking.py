"""Whether the evidence that a system puts first answers the question, by people's labels."""

from collections.abc import Sequence
from statistics import median_high

from pipeline.dataset.labels import ANSWERS_IT, judgements_of
from pipeline.evaluation.metrics.base import Metric, Prediction


class _Ranking(Metric):
    """Undefined for a system that never ranks. For any other, ranking nothing is a miss."""

    def score_many(self, predictions: Sequence[Prediction]) -> list[float | None]:
        ranks = any(each.ranking for each in predictions)
        return [
            self.score(each) if ranks and each.example["labels"] else None for each in predictions
        ]


class ReciprocalRank(_Ranking):
    def score(self, prediction: Prediction) -> float | None:
        if ANSWERS_IT not in prediction.example["labels"]:
            return None
        hits = _hits(prediction)
        return 1 / (hits.index(True) + 1) if any(hits) else 0


class PrecisionAtOne(ReciprocalRank):
    def score(self, prediction: Prediction) -> float | None:
        reciprocal = super().score(prediction)
        return None if reciprocal is None else reciprocal == 1


class PrecisionAtFull(_Ranking):
    """As if the system never declined. Questions that nothing answers count too."""

    def score(self, prediction: Prediction) -> float | None:
        return any(_hits(prediction)[:1])


class Precision(PrecisionAtFull):
    def score(self, prediction: Prediction) -> float | None:
        return None if prediction.abstained else super().score(prediction)


class PrecisionAtHalf(PrecisionAtFull):
    """A system with no confidence cannot choose, so all of its answers count."""

    def score_many(self, predictions: Sequence[Prediction]) -> list[float | None]:
        confidences = [each.confidence or 0 for each in predictions]
        middle = median_high(confidences or [0])
        pairs = zip(super().score_many(predictions), confidences, strict=True)
        return [value if confidence >= middle else None for value, confidence in pairs]


class Coverage(Metric):
    def score(self, prediction: Prediction) -> float:
        return not prediction.abstained and bool(prediction.text.strip())


def _hits(prediction: Prediction) -> list[bool]:
    judgements = judgements_of(prediction.example)
    return [judgements[place].answers_it for place in prediction.ranking]
