"""Logistic regression over a published model's output, a few signs in the text, and its states."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from scipy.special import expit

STATE_WEIGHT = 0.08  # The states are many, so each is penalised more than a sign.
INVERSE_PENALTY = 0.1
FEWEST_OF_A_CLASS = 20


class Features(NamedTuple):
    signs: list[dict[str, float]]  # By name, for each row.
    states: np.ndarray  # [rows, width]. NaN where a model did not read the row.

    @classmethod
    def joined(cls, parts: list["Features"]) -> "Features":
        signs = [row for part in parts for row in part.signs]
        return cls(signs, np.concatenate([part.states for part in parts]))


@dataclass(frozen=True)
class Head:
    bias: float
    signs: dict[str, float]
    # These two are empty until it is fitted, as they suit only one model.
    states: list[float] = field(default_factory=list)
    state_means: list[float] = field(default_factory=list)

    def logits(self, features: Features) -> np.ndarray:
        logits = self.bias + _matrix(features, list(self.signs)) @ list(self.signs.values())
        if self.states:
            logits += np.nan_to_num(features.states - self.state_means) @ self.states
        return logits

    def chances(self, features: Features) -> np.ndarray:
        return expit(self.logits(features))

    def fitted(self, features: Features, targets: np.ndarray, balanced: bool = False) -> "Head":
        """Targets are from 0 to 1. It gives this head itself if there is too little to learn."""
        from sklearn.linear_model import LogisticRegression
        from sklearn.preprocessing import StandardScaler

        # Each row counts as a yes by its target, and as a no by the rest.
        shares = np.stack([targets, 1 - targets.astype(float)])
        if shares.sum(1).min() < FEWEST_OF_A_CLASS:
            return self
        if balanced:
            shares *= len(targets) / (2 * shares.sum(1, keepdims=True))
        names = list(features.signs[0])
        inputs = np.hstack([_matrix(features, names), features.states])
        scaler = StandardScaler().fit(inputs)
        is_sign = np.arange(inputs.shape[1]) < len(names)
        scale = np.where(is_sign, 1, STATE_WEIGHT) / scaler.scale_
        sides, rows = shares.nonzero()
        scaled = np.nan_to_num(inputs - scaler.mean_) * scale
        model = LogisticRegression(C=INVERSE_PENALTY, max_iter=1000)
        model.fit(scaled[rows], sides == 0, sample_weight=shares[sides, rows])
        weights = model.coef_[0] * scale
        return Head(
            float(model.intercept_[0] - weights[is_sign] @ scaler.mean_[is_sign]),
            dict(zip(names, weights[is_sign].tolist(), strict=True)),
            weights[~is_sign].tolist(),
            scaler.mean_[~is_sign].tolist(),
        )


def _matrix(features: Features, names: list[str]) -> np.ndarray:
    rows = [[row[name] for name in names] for row in features.signs]
    return np.array(rows, float).reshape(-1, len(names))
