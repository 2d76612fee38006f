"""Every system's and control's answers to the test set, scored."""

import math
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import chain
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from pipeline.errors import PageqaError
from pipeline.evaluation.controls import control_answers, top_history
from pipeline.evaluation.metrics.base import Background, Metric, Prediction
from pipeline.evaluation.plan import ORACLE, PAGE, EvaluationPlan
from pipeline.evaluation.word_vectors import load_vectors
from pipeline.evaluation.words import scored_words, training_text
from pipeline.grounding.verdicts import opening_verdict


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
        self.has_labels = "labels" in examples.columns
        self._metrics: dict[str, Metric] = {}
        for recipe in plan.metric_recipes:
            entry, metric = plan.metrics[recipe.name], recipe.build(background)
            lacks_ids = entry.needs_ids and not self.has_ids
            lacks_labels = entry.needs_labels and not self.has_labels
            if metric.is_available and not lacks_ids and not lacks_labels:
                self._metrics[recipe.name] = metric

    def has_metric(self, key: str) -> bool:
        return key in self._metrics

    def score(
        self,
        answers: pd.Series | pd.DataFrame,
        is_reference: bool = False,
        swapped: pd.DataFrame | None = None,
        only: Collection[str] | None = None,
    ) -> pd.DataFrame:
        """From answers by example id to a row for each, with a column for each metric.

        A table of answers has them under `answer`, and may have a `Prediction`'s other fields.
        `swapped` are the same system's answers with other users' histories.
        """
        predictions = self.predictions(answers)
        if swapped is not None:
            others = {each.example["example_id"]: each for each in self.predictions(swapped)}
            predictions = [
                each._replace(swapped=others.get(each.example["example_id"]))
                for each in predictions
            ]
        scored = pd.DataFrame(
            {
                "example_id": [each.example["example_id"] for each in predictions],
                "question_id": [each.example["question_id"] for each in predictions],
                "answer": [each.text for each in predictions],
            }
        )
        for key, entry in self.plan.metrics.items():
            if only is not None and key not in only:
                continue
            # Against itself, the reference would score 100.
            is_defined = key in self._metrics and not (is_reference and entry.uses_reference)
            # A labelled question that nothing answers has no reference.
            needs_reference = entry.uses_reference and not entry.needs_labels
            counted = {
                row: each
                for row, each in enumerate(predictions)
                if is_defined and (each.example["answer"] or not needs_reference)
            }
            values = self.values(key, list(counted.values())) if counted else []
            scored[key] = pd.Series(values, list(counted), dtype=float)
        return scored

    def predictions(self, answers: pd.Series | pd.DataFrame) -> list[Prediction]:
        table = answers.to_frame("answer") if isinstance(answers, pd.Series) else answers
        rows = pa.Table.from_pandas(table.sort_index().rename_axis("example_id")).to_pylist()
        return list(map(self._prediction, rows))

    def _prediction(self, row: Mapping[str, Any]) -> Prediction:
        text, abstained = row["answer"], bool(row.get("abstained"))
        citations = row.get("citations") or []
        return Prediction(
            text,
            self._rows[row["example_id"]],
            citations,
            row.get("confidence"),
            None if abstained else row.get("verdict") or opening_verdict(text),
            abstained,
            ranking=list(dict.fromkeys([*citations[:1], *(row.get("ranking") or citations)])),
            yes_chance=row.get("yes_chance"),
        )

    def values(self, key: str, predictions: list[Prediction]) -> list[float | None]:
        values = list(self._metrics[key].score_many(predictions))
        is_number = (value is None or isinstance(value, Real | np.bool_) for value in values)
        if len(values) != len(predictions) or not all(is_number):
            raise PageqaError(f"the metric {key} must give a number or None for each answer")
        if any(value is not None and math.isinf(value) for value in values):
            raise PageqaError(f"the metric {key} gave an infinite value")
        return values


def scorer_for(
    examples: pd.DataFrame,
    plan: EvaluationPlan,
    answers: Iterable[str],
    vectors: Path | str | None,
    device: str,
) -> Scorer:
    """With word vectors, from `load_vectors`'s source, for the test set and these answers."""
    text, test = training_text(examples), examples[examples["split"] == "test"]
    texts = chain(answers, test["question"], test["answer"], top_history(test), ["yes no not"])
    compared = map(scored_words, texts)
    wanted = set(chain.from_iterable(chain(compared, text)))
    return Scorer(examples, plan, Background(text, load_vectors(vectors, text, wanted), device))


def score_systems(answers: pd.DataFrame, scorer: Scorer) -> pd.DataFrame:
    """A row per system, seed and example. `answers` has those, `history` and `answer`."""
    swapped_runs, names = [], scorer.plan.swapped_controls
    for system, seed, own, swapped in _runs(answers):
        if system == PAGE or (system in names and len(swapped)):
            unchanged = own.drop(swapped.index)  # These examples have no history to swap.
            scored = scorer.score(pd.concat([swapped, unchanged]))
            swapped_runs.append(scored.assign(system=names[system], seed=seed))
    oracle = scorer.score(scorer.test["answer"], is_reference=True).assign(system=ORACLE)
    tables = [score_runs(answers, scorer), score_controls(scorer), *swapped_runs, oracle]
    return pd.concat(tables, ignore_index=True).astype({"seed": "Int64"})


def score_runs(answers: pd.DataFrame, scorer: Scorer) -> pd.DataFrame:
    return pd.concat(
        scorer.score(own, swapped=swapped).assign(system=system, seed=seed)
        for system, seed, own, swapped in _runs(answers)
    )


def _runs(answers: pd.DataFrame) -> Iterator[tuple[str, int, pd.DataFrame, pd.DataFrame]]:
    """Each system and seed, with its answers under the user's own history and under another's."""
    by_run = answers.set_index("example_id").groupby(["system", "seed"], sort=False)
    for (system, seed), run in by_run:
        yield system, seed, run[run["history"] == "own"], run[run["history"] == "swapped"]


def score_controls(scorer: Scorer) -> pd.DataFrame:
    controls = control_answers(scorer.train, scorer.test)
    scored = (scorer.score(texts).assign(system=name) for name, texts in controls.items())
    return pd.concat(scored).assign(seed=pd.NA).astype({"seed": "Int64"})


def mean_scores(scored: pd.DataFrame, metrics: Iterable[str]) -> dict[str, dict[str, float]]:
    """Over examples and seeds. A metric that is nowhere defined is left out."""
    means = scored.groupby("system", sort=False)[list(metrics)].mean().round(4)
    return {system: row.dropna().to_dict() for system, row in means.iterrows()}
