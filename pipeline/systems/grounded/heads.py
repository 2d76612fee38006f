"""Logistic regression over a published model's output, a few signs in the text, and its states."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from scipy.special import expit

STATE_WEIGHT = 0.1  # The states are many, so each is penalised more than a sign.
INVERSE_PENALTY = 0.1
FEWEST_OF_A_CLASS = 20


class Features(NamedTuple):
    signs: list[dict[str, float]]  # By name, for each row.
    states: np.ndarray  # [rows, width]

    @classmethod
    def joined(cls, parts: list["Features"]) -> "Features":
        signs = [row for part in parts for row in part.signs]
        return cls(signs, np.concatenate([part.states for part in parts]))


@dataclass(frozen=True)
class Head:
    bias: float
    signs: dict[str, float]
    states: list[float] = field(default_factory=list)  # Empty until it is fitted to one model.

    def logits(self, features: Features) -> np.ndarray:
        logits = self.bias + _matrix(features, list(self.signs)) @ list(self.signs.values())
        return logits + features.states @ self.states if self.states else logits

    def chances(self, features: Features) -> np.ndarray:
        return expit(self.logits(features))

    def fitted(self, features: Features, targets: np.ndarray, balanced: bool = False) -> "Head":
        """This head itself, if there is too little to learn from."""
        from sklearn.linear_model import LogisticRegression
        from sklearn.preprocessing import StandardScaler

        if min(targets.sum(), (~targets).sum()) < FEWEST_OF_A_CLASS:
            return self
        names = list(features.signs[0])
        inputs = np.hstack([_matrix(features, names), features.states])
        scaler = StandardScaler().fit(inputs)
        scale = np.where(np.arange(inputs.shape[1]) < len(names), 1, STATE_WEIGHT) / scaler.scale_
        model = LogisticRegression(
            C=INVERSE_PENALTY, class_weight="balanced" if balanced else None, max_iter=1000
        ).fit((inputs - scaler.mean_) * scale, targets)
        weights = model.coef_[0] * scale
        return Head(
            float(model.intercept_[0] - weights @ scaler.mean_),
            dict(zip(names, weights[: len(names)].tolist(), strict=True)),
            weights[len(names) :].tolist(),
        )


def _matrix(features: Features, names: list[str]) -> np.ndarray:
    rows = [[row[name] for name in names] for row in features.signs]
    return np.array(rows, float).reshape(-1, len(names))
