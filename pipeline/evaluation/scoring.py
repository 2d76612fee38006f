"""Every system's and control's answers to the test set, scored."""

import math
from collections.abc import Iterable, Mapping
from itertools import chain
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from pipeline.errors import PageqaError
from pipeline.evaluation.controls import control_answers
from pipeline.evaluation.metrics.base import Background, Metric, Prediction
from pipeline.evaluation.plan import ORACLE, SWAPPED_CONTROLS, EvaluationPlan
from pipeline.evaluation.word_vectors import load_vectors
from pipeline.evaluation.words import training_text, words_of


class Scorer:
    def __init__(
        self, examples: pd.DataFrame, plan: EvaluationPlan, background: Background
    ) -> None:
        self.plan = plan
        self.train = examples[examples["split"] == "train"]
        self.test = examples[examples["split"] == "test"].set_index("example_id").sort_index()
        self.has_ids = bool(self.test["asin"].notna().all())
        # As plain Python values: lists for arrays, and None for what is missing.
        rows = pa.Table.from_pandas(self.test).to_pylist()
        self._rows = {row["example_id"]: row for row in rows}
        self._metrics: dict[str, Metric] = {
            recipe.name: recipe.build(background)
            for recipe in plan.metric_recipes
            if self.has_ids or not plan.metrics[recipe.name].needs_ids
        }

    def score(self, answers: pd.Series | pd.DataFrame, is_reference: bool = False) -> pd.DataFrame:
        """From answers by example id to a row for each, with a column for each metric.

        A table of answers has them under `answer`, and may have `citations` and `confidence`.
        """
        table = answers.to_frame("answer") if isinstance(answers, pd.Series) else answers
        rows = table.sort_index().to_dict("index")
        predictions = [self._prediction(example_id, row) for example_id, row in rows.items()]
        scored = pd.DataFrame(
            {
                "example_id": list(rows),
                "question_id": [each.example["question_id"] for each in predictions],
                "answer": [each.text for each in predictions],
            }
        )
        for key, entry in self.plan.metrics.items():
            # Against itself, the reference would score 100.
            is_defined = key in self._metrics and not (is_reference and entry.uses_reference)
            values = self._values(key, predictions) if is_defined else [None] * len(predictions)
            scored[key] = pd.Series(values, dtype=float)
        return scored

    def _prediction(self, example_id: str, row: Mapping[str, Any]) -> Prediction:
        citations = [int(place) for place in row.get("citations", ())]
        confidence = None if pd.isna(row.get("confidence")) else row["confidence"]
        return Prediction(row["answer"], self._rows[example_id], citations, confidence)

    def _values(self, key: str, predictions: list[Prediction]) -> list[float | None]:
        values = list(self._metrics[key].score_many(predictions))
        is_number = (value is None or isinstance(value, Real | np.bool_) for value in values)
        if len(values) != len(predictions) or not all(is_number):
            raise PageqaError(f"the metric {key} must give a number or None for each answer")
        if any(value is not None and math.isinf(value) for value in values):
            raise PageqaError(f"the metric {key} gave an infinite value")
        return values


def scorer_for(
    examples: pd.DataFrame, plan: EvaluationPlan, answers: Iterable[str], vectors: Path | str | None
) -> Scorer:
    """With word vectors, from `load_vectors`'s source, for the test set and these answers."""
    text, test = training_text(examples), examples[examples["split"] == "test"]
    compared = map(words_of, chain(answers, test["question"], test["answer"]))
    wanted = set(chain.from_iterable(chain(compared, text)))
    return Scorer(examples, plan, Background(text, load_vectors(vectors, text, wanted)))


def score_systems(answers: pd.DataFrame, scorer: Scorer) -> pd.DataFrame:
    """A row per system, seed and example. `answers` has those, `history` and `answer`."""
    runs, swapped_runs = [], []
    by_run = answers.set_index("example_id").groupby(["system", "seed"], sort=False)
    for (system, seed), run in by_run:
        own = run[run["history"] == "own"]
        runs.append(scorer.score(own).assign(system=system, seed=seed))
        if system in SWAPPED_CONTROLS:
            swapped = run[run["history"] == "swapped"]
            unchanged = own.drop(swapped.index)  # These examples have no history to swap.
            scored = scorer.score(pd.concat([swapped, unchanged]))
            swapped_runs.append(scored.assign(system=SWAPPED_CONTROLS[system], seed=seed))
    oracle = scorer.score(scorer.test["answer"], is_reference=True).assign(system=ORACLE)
    tables = [*runs, score_controls(scorer), *swapped_runs, oracle]
    return pd.concat(tables, ignore_index=True).astype({"seed": "Int64"})


def score_controls(scorer: Scorer) -> pd.DataFrame:
    controls = control_answers(scorer.train, scorer.test)
    return pd.concat(scorer.score(texts).assign(system=name) for name, texts in controls.items())


def mean_scores(scored: pd.DataFrame, metrics: Iterable[str]) -> dict[str, dict[str, float]]:
    """Over examples and seeds. A metric that is nowhere defined is left out."""
    means = scored.groupby("system", sort=False)[list(metrics)].mean().round(4)
    return {system: row.dropna().to_dict() for system, row in means.iterrows()}
