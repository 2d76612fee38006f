"""How long a user's answer is likely to be. Those who wrote "Yes" before tend to do so again."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from pipeline.facts import Source
from pipeline.grounding.verdicts import statement_of
from pipeline.systems.messages import Example, Question


@dataclass(frozen=True)
class LengthPrior:
    """A linear regression of an answer's log length."""

    weights: Sequence[float]

    @classmethod
    def fit(cls, examples: Sequence[Example]) -> "LengthPrior":
        features = np.array([_features(each.question) for each in examples])
        lengths = np.array([_log_length(each.answer.tokens) for each in examples])
        return cls(np.linalg.lstsq(features, lengths, rcond=None)[0].round(4).tolist())

    def tokens(self, question: Question) -> float:
        return math.exp(np.dot(self.weights, _features(question)))


def _features(question: Question) -> list[float]:
    answers = [fact for fact in question.history_facts if fact.source == Source.ANSWER]
    return [
        1,
        statement_of(question.text) is not None,
        _log_length(question.tokens),
        bool(answers),
        fmean([_log_length(fact.tokens) for fact in answers] or [0]),
    ]


def _log_length(tokens: str) -> float:
    return math.log(max(1, len(tokens.split())))
