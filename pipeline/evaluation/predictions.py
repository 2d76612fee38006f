"""Another program's answers, read from a file and scored as the pipeline's own are."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd
from pydantic import BaseModel, Field, ValidationError

from pipeline.corpus.lines import read_records
from pipeline.errors import PageqaError
from pipeline.evaluation.comparison import by_system
from pipeline.evaluation.metrics.entry import MetricEntry
from pipeline.evaluation.significance import Estimate, compare, estimate
from pipeline.names import name_key

MAX_LINE_MIB = 1
MAX_ANSWER_CHARS = 20_000  # ROUGE-L takes the product of the two lengths.
NAMED_IDS = 20


class _Cited(BaseModel):
    text: str


class _Optional(BaseModel):
    """A fact is given by its place, by its text, or as `pageqa answer --json` gives it."""

    citations: list[int | str | _Cited] | None = None
    ranking: list[int | str] | None = None
    confidence: float | None = Field(None, ge=0, le=1)
    verdict: Literal["yes", "no", "mixed"] | None = None
    abstained: bool | None = None


def read_predictions(path: Path, facts: Mapping[str, Sequence[str]]) -> pd.DataFrame:
    """A row for each test example, by its id. `facts` holds each one's facts."""
    test_ids = facts.keys()
    answers: dict[str, dict[str, Any]] = {}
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
            text = answer.encode(errors="replace").decode()  # A lone surrogate becomes ?.
            answers[id] = {"answer": text} | _optional_fields(record, facts[id], f"{path}:{number}")
    faults["missing"] = sorted(set(test_ids) - answers.keys())
    problems = [_describe(fault, ids) for fault, ids in faults.items() if ids]
    if problems:
        raise PageqaError("\n  ".join([f"{path} must answer each test example once", *problems]))
    return pd.DataFrame(answers.values(), list(answers))


def _optional_fields(record: dict[str, Any], facts: Sequence[str], place: str) -> dict[str, Any]:
    try:
        given = _Optional.model_validate(record)
    except ValidationError as error:
        problem = error.errors()[0]
        raise PageqaError(f"{place}: {problem['loc'][0]}: {problem['msg']}") from None
    citations = [_place_among(facts, cited) for cited in given.citations or []]
    ranking = [_place_among(facts, ranked) for ranked in given.ranking or []]
    if None in citations or None in ranking:
        raise PageqaError(f"{place}: it cites or ranks something that is not among its `facts`")
    if not ranking and given.confidence is not None:  # `pageqa answer` lists them best first.
        ranking = [_place_among(facts, text) for text in record.get("facts") or []]
    return given.model_dump(include={"confidence", "verdict", "abstained"}) | {
        "citations": citations,
        "ranking": [found for found in ranking if found is not None],
    }


def _place_among(facts: Sequence[str], wanted: object) -> int | None:
    if isinstance(wanted, int):
        return wanted if wanted in range(len(facts)) else None
    text = " ".join(str(wanted.text if isinstance(wanted, _Cited) else wanted).split())
    if text in facts:
        return facts.index(text)
    return next((place for place, fact in enumerate(facts) if text and text in fact), None)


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
    own: pd.DataFrame, rivals: pd.DataFrame, metrics: Mapping[str, MetricEntry], resamples: int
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
                    "difference": _difference(
                        scores[metric], table[metric], metrics[metric], resamples
                    ),
                }
                for metric in defined
            }
            for name, table in by_system(rivals, metrics).items()
        },
    }


def _difference(
    own: pd.Series, rival: pd.Series, metric: MetricEntry, resamples: int
) -> dict[str, Any]:
    return (compare(own, rival, resamples) if metric.paired else Estimate(None, 0))._asdict()
