"""A reader's confidence and threshold, from the validation products."""

from collections.abc import Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression

from pipeline.errors import print_note
from pipeline.reader.stored import Card
from pipeline.reader_training.trials import Trial
from pipeline.systems.grounded.replying import Part, reply

FEWEST_OF_A_KIND = 50  # Right answers, and wrong ones.


def calibrated(card: Card, readings: Sequence[tuple[Trial, list[Part]]], useful: float) -> Card:
    """The confidence is the chance that the answer is right."""
    single = [(trial, parts) for trial, parts in readings if len(parts) == 1]
    is_right = [bool(_measure("right", trial, parts)) for trial, parts in single]
    if min(is_right.count(True), is_right.count(False)) < FEWEST_OF_A_KIND:
        print_note("there are too few validation questions to choose a threshold, so it is kept.")
        return card
    signs = [parts[0].conclusion.signs(parts[0].text) for _, parts in single]
    model = LogisticRegression(fit_intercept=False, max_iter=1000)
    model.fit([list(each.values()) for each in signs], is_right)
    weights = dict(zip(signs[0], model.coef_[0].round(4).tolist(), strict=True))
    outcomes = []
    for trial, parts in filter(lambda reading: reading[1], readings):
        parts = [
            part._replace(confidence=part.conclusion.confidence(part.text, weights))
            for part in parts
        ]
        confidence = max(part.confidence for part in parts)
        outcomes.append((confidence, bool(_measure("useful", trial, parts))))
    return card.replace(calibration=weights, threshold=lowest_threshold(outcomes, useful))


def lowest_threshold(outcomes: Sequence[tuple[float, bool]], wanted: float) -> float:
    """At which the share of good outcomes, less its standard error, reaches `wanted`."""
    confidences, is_good = map(np.array, zip(*outcomes, strict=True))
    for threshold in np.arange(100) / 100:
        kept = is_good[confidences >= threshold]
        if len(kept) and kept.mean() - kept.std() / np.sqrt(len(kept)) >= wanted:
            return float(threshold)
    return 1.0


def _measure(name: str, trial: Trial, parts: list[Part]) -> float | None:
    return trial.measures(reply(trial.question, parts, threshold=0))[name]
