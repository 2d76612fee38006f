"""A faithfulness metric is itself a model. This shows whether it can tell true from false."""

import re
from collections.abc import Callable
from typing import Any

import pandas as pd

from pipeline.evaluation.negation import flip_negation
from pipeline.evaluation.scoring import Scorer
from pipeline.evaluation.significance import estimate
from pipeline.grounding.claims import claims_of

METRIC = "faithfulness"


def change_number(text: str) -> str | None:
    changed, count = re.subn(r"\b\d{1,6}", lambda found: str(int(found[0]) + 1), text, count=1)
    return changed if count else None


CHANGES: dict[str, Callable[[str], str | None]] = {
    "negation_flipped": flip_negation,
    "number_changed": change_number,
}


def probe_faithfulness(scorer: Scorer, resamples: int) -> dict[str, dict[str, Any]]:
    """The first claim of each written answer: as it is, changed, and under another question."""
    if not scorer.has_metric(METRIC) or not scorer.has_labels:
        return {}
    own = scorer.test["answer"].map(lambda text: next(iter(claims_of(text)), None)).dropna()
    # Ids are hashes, so the next row is a random other question.
    probes = {"as_written": own, "other_question": own.shift(1).dropna()}
    probes |= {name: own.map(change).dropna() for name, change in CHANGES.items()}
    found = {}
    for name, texts in probes.items():
        predictions = scorer.predictions(texts)
        questions = pd.Index(
            [each.example["question_id"] for each in predictions], name="question_id"
        )
        values = pd.Series(scorer.values(METRIC, predictions), questions, dtype=float)
        found[name] = estimate(values, resamples)._asdict()
    return found
