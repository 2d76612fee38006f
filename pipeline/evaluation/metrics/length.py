"""An answer's length, since a longer one gains on most other metrics."""

from pipeline.evaluation.metrics.base import Metric, Prediction
from pipeline.text.words import is_unspaced, words_of


class Length(Metric):
    def score(self, prediction: Prediction) -> float:
        return sum(max(1, sum(map(is_unspaced, words_of(run)))) for run in prediction.text.split())
