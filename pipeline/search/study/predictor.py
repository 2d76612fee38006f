"""Predicting from their features which of two groups of explanations people prefer."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from pipeline.search.benchmark.ragged import Ids
from pipeline.search.rankers.lambdamart import REPEATABLE, load_lightgbm
from pipeline.search.runs import Scores
from pipeline.search.study.features import FAMILIES

FOLDS, FEWEST_CASES = 5, 25
ROUNDS, PATIENCE = 200, 40
SEED = 0
FIXED = {"objective": "multiclassova", "num_class": 3, "feature_fraction": 0.5, "num_threads": 1}
TUNED = ("max_depth", "num_leaves", "min_data_in_leaf", "learning_rate")
# The authors' released setting, then others across the paper's ranges.
SETTINGS = [
    (10, 16, 45, 0.3),
    (5, 10, 10, 0.1),
    (20, 30, 10, 0.5),
    (5, 10, 25, 0.3),
    (20, 30, 50, 0.1),
]


def cross_validate(
    features: Sequence[Sequence[Sequence[float]]], margins: Sequence[int]
) -> dict[str, Any] | None:
    """`features` is [cases, 2, 59], and a margin is 1 if the first group won. None if too few."""
    if len(margins) < FEWEST_CASES:
        return None
    groups, outcomes = np.array(features), np.array(margins)
    # Each case comes in both orders, which share a fold.
    rows = np.concatenate([groups, groups[:, ::-1]]).reshape(2 * len(groups), -1)
    truth = np.concatenate([outcomes, -outcomes])
    folds = np.tile(np.random.default_rng(SEED).permutation(len(groups)) % FOLDS, 2)
    predicted, gains = np.zeros_like(truth), dict.fromkeys(FAMILIES, 0.0)
    for fold in range(FOLDS):
        test, valid = folds == fold, folds == (fold + 1) % FOLDS
        # Margins of -1, 0 and 1 are LightGBM's classes 0, 1 and 2.
        trees = _fit(rows[~test], truth[~test] + 1, valid[~test])
        predicted[test] = trees.predict(rows[test]).argmax(1) - 1
        for family, gain in zip(FAMILIES * 2, trees.feature_importance("gain"), strict=True):
            gains[family] += gain
    wrong, total = predicted != truth, sum(gains.values()) or 1
    shares = {
        "accuracy": (~wrong).mean(),
        "type_1": (wrong & (truth == 0)).mean(),
        "type_2": (wrong & (truth != 0)).mean(),
        "commonest": max(Counter(margins).values()) / len(margins),
    }
    importance = {family: round(float(gain / total), 4) for family, gain in gains.items()}
    rounded = {name: round(float(share), 4) for name, share in shares.items()}
    return rounded | {"importance": importance}


def _fit(rows: Scores, labels: Ids, valid: Any) -> Any:
    """The setting and the rounds are chosen on `valid`. The final trees then learn from it too."""
    lightgbm = load_lightgbm("the preference predictor")
    trials = []
    for setting in SETTINGS:
        params = REPEATABLE | FIXED | dict(zip(TUNED, setting, strict=True))
        trees = lightgbm.train(
            params,
            lightgbm.Dataset(rows[~valid], labels[~valid]),
            ROUNDS,
            valid_sets=[lightgbm.Dataset(rows[valid], labels[valid])],
            callbacks=[lightgbm.early_stopping(PATIENCE, verbose=False)],
        )
        trials.append((trees.best_score["valid_0"]["multi_logloss"], trees.best_iteration, params))
    _, rounds, params = min(trials, key=lambda trial: trial[0])
    return lightgbm.train(params, lightgbm.Dataset(rows, labels), rounds)
