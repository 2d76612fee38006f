"""Another program's answers, read from a file and scored as the pipeline's own are."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pipeline.corpus.lines import read_records
from pipeline.errors import PageqaError
from pipeline.evaluation.comparison import by_system
from pipeline.evaluation.significance import compare, estimate
from pipeline.names import name_key

MAX_LINE_MIB = 1
MAX_ANSWER_CHARS = 20_000  # ROUGE-L takes the product of the two lengths.
NAMED_IDS = 20


def read_predictions(path: Path, test_ids: Collection[str]) -> pd.Series:
    """Answers by example id, one for each test example."""
    answers: dict[str, str] = {}
    faults: dict[str, list[str]] = {"unknown": [], "repeated": []}
    for number, record in read_records(path, MAX_LINE_MIB):
        id, answer = (record.get(name_key(key)) for key in ("example_id", "answer"))
        if not isinstance(id, str) or not isinstance(answer, str):
            raise PageqaError(f"{path}:{number}: needs `example_id` and `answer`, both as text")
        if len(answer) > MAX_ANSWER_CHARS:
            raise PageqaError(f"{path}:{number}: answer over {MAX_ANSWER_CHARS:,} characters")
        id = id.strip().lower()
        if id in answers or id not in test_ids:
            faults["repeated" if id in answers else "unknown"].append(f"{id!r:.40} (line {number})")
        else:
            answers[id] = answer.encode(errors="replace").decode()  # A lone surrogate becomes ?.
    faults["missing"] = sorted(set(test_ids) - answers.keys())
    problems = [_describe(fault, ids) for fault, ids in faults.items() if ids]
    if problems:
        raise PageqaError("\n  ".join([f"{path} must answer each test example once", *problems]))
    return pd.Series(answers)


def _describe(fault: str, ids: list[str]) -> str:
    named = ids if len(ids) <= NAMED_IDS else [*ids[:NAMED_IDS], "..."]
    return f"{len(ids):,} {fault}: {', '.join(named)}"


def is_comparable(stored: pd.DataFrame, controls: pd.DataFrame, metrics: Collection[str]) -> bool:
    """Whether stored scores are of today's examples, metrics and params.

    The `echo` control is in both tables, and scores the same in each only if they are.
    """
    if not set(metrics) <= set(stored.columns):
        return False
    then = by_system(stored[stored["system"] == "echo"], metrics)["echo"]
    now = by_system(controls[controls["system"] == "echo"], metrics)["echo"]
    return then.index.equals(now.index) and np.allclose(then, now, atol=1e-3, equal_nan=True)


def compare_predictions(
    own: pd.DataFrame, rivals: pd.DataFrame, metrics: Collection[str], resamples: int
) -> dict[str, Any]:
    """By metric: the predictions' `scores`, and each rival's mean and paired `difference`."""
    scores = by_system(own.assign(system="own"), metrics)["own"]
    defined = [metric for metric in metrics if scores[metric].notna().any()]
    return {
        "scores": {metric: estimate(scores[metric], resamples)._asdict() for metric in defined},
        "unavailable": [metric for metric in metrics if metric not in defined],
        "against": {
            name: {
                metric: {
                    "mean": float(table[metric].mean()) if table[metric].notna().any() else None,
                    "difference": compare(scores[metric], table[metric], resamples)._asdict(),
                }
                for metric in defined
            }
            for name, table in by_system(rivals, metrics).items()
        },
    }
