"""What a metric is. It gives each answer a value, so intervals and paired tests need no more."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from pipeline.params import Section

if TYPE_CHECKING:  # So that checking a metric's params does not wait for spaCy.
    from pipeline.evaluation.word_vectors import Vectors
    from pipeline.evaluation.words import Words


class Prediction(NamedTuple):
    text: str
    example: Mapping[str, Any]  # Its row of examples.parquet, where `answer` is the reference.
    citations: Sequence[int] = ()  # Places in the example's `facts`.
    confidence: float | None = None
    verdict: str | None = None  # The system's own, or else the one that opens its text.
    abstained: bool = False
    ranking: Sequence[int] = ()  # Places in `facts`, best first. The first citation leads.
    swapped: "Prediction | None" = None  # The same system's, given another user's history.
    yes_chance: float | None = None


class Background(NamedTuple):
    """What a metric may know besides the answers. None of it comes from the test set."""

    training_text: list["Words"]
    word_vectors: "Vectors"
    device: str = "cpu"  # For a metric that runs a model.


class Metric:
    """Define `score`, or `score_many` to work in batches or to compare answers."""

    Params: type[Section] = Section
    is_available = True  # Unset it if a param that the metric needs is empty.

    def __init__(self, params: Any, background: Background) -> None:
        self.params, self.background = params, background

    def score(self, prediction: Prediction) -> float | None:
        """None or NaN where it is undefined. Such answers are left out of the mean."""
        raise NotImplementedError(f"{type(self).__name__} needs `score` or `score_many`")

    def score_many(self, predictions: Sequence[Prediction]) -> Sequence[float | None]:
        """All of one system's answers, in the order of their example ids."""
        return [self.score(prediction) for prediction in predictions]
