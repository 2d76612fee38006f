"""How likely a yes is, from a yes/no question's words alone."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from itertools import pairwise
from pathlib import Path

from pipeline.errors import PageqaError, require_known_version
from pipeline.io.files import read_json, write_json
from pipeline.text.words import words_of

PRIOR_VERSION = 1
FEWEST_USES = 2  # A term that only one question has would just be learnt by heart.
FREEDOM = 3.0  # scikit-learn's C.


@dataclass(frozen=True)
class QuestionPrior:
    """A logistic regression on words and pairs of words."""

    bias: float = 0.0
    weights: dict[str, float] = field(default_factory=dict)

    @classmethod
    def fit(cls, questions: Sequence[str], says_yes: Sequence[bool]) -> "QuestionPrior":
        """A question is listed once for each answer. With too few, it learns only the share."""
        yes, no = sum(says_yes), len(says_yes) - sum(says_yes)
        uses = Counter(term for question in set(questions) for term in _terms(question))
        rows = [
            {term: size for term, size in _terms(question).items() if uses[term] >= FEWEST_USES}
            for question in questions
        ]
        if not (yes and no and any(rows)):
            return cls(math.log((yes + 1) / (no + 1)))
        # Here, as answering needs none of it, and it takes seconds to import.
        from sklearn.feature_extraction import DictVectorizer
        from sklearn.linear_model import LogisticRegression

        columns = DictVectorizer()
        model = LogisticRegression(C=FREEDOM, max_iter=1000)
        model.fit(columns.fit_transform(rows), list(says_yes))
        weights = zip(columns.feature_names_, model.coef_[0].round(4).tolist(), strict=True)
        return cls(round(float(model.intercept_[0]), 4), dict(weights))

    def log_odds(self, question: str) -> float:
        terms = _terms(question).items()
        return self.bias + sum(self.weights.get(term, 0) * size for term, size in terms)

    def chances(self, questions: Sequence[str]) -> list[float]:
        return [(1 + math.tanh(self.log_odds(question) / 2)) / 2 for question in questions]

    def save(self, path: Path) -> None:
        write_json(path, {"format_version": PRIOR_VERSION, **asdict(self)})

    @classmethod
    def load(cls, path: Path) -> "QuestionPrior":
        try:
            stored = read_json(path)
            require_known_version(stored.pop("format_version"), PRIOR_VERSION, path)
            return cls(**stored)
        except (ValueError, TypeError, KeyError, AttributeError) as error:
            raise PageqaError(f"{path} is damaged: {error}") from error


def _terms(question: str) -> dict[str, float]:
    """As a vector of length 1, so that a long question is no surer than a short one."""
    words = words_of(question)
    terms = dict.fromkeys([*words, *map(" ".join, pairwise(["^", *words]))])
    return {term: len(terms) ** -0.5 for term in terms}
