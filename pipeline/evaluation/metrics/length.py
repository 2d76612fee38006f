"""An answer's length, since a longer one gains on most other metrics."""

from pipeline.evaluation.metrics.base import Metric, Prediction


class Length(Metric):
    def score(self, prediction: Prediction) -> float:
        return len(prediction.text.split())
