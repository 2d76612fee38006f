"""Systems side by side: intervals, tests against the best baseline, and the spread over seeds."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

import pandas as pd

from pipeline.evaluation.metrics.entry import CONTRASTS
from pipeline.evaluation.plan import FIXED_CONTROLS, ORACLE, EvaluationPlan
from pipeline.evaluation.scoring import Scorer
from pipeline.evaluation.seeds import noise_by_system, seed_noise
from pipeline.evaluation.significance import (
    Estimate,
    best_of,
    compare,
    earn_daggers,
    estimate,
    find_leader,
)

ByMetric = dict[str, dict[str, Any]]
MEASURES = ("rouge1", "rouge2", "rougeL", "new_content_f1")


class Column:
    """Every system's scores in one metric."""

    def __init__(
        self, runs: Mapping[str, pd.Series], trained: Collection[str], resamples: int
    ) -> None:
        """Each of `runs` is by seed, question and example."""
        self.runs, self._resamples = runs, resamples
        self.means = {
            system: scores.groupby(level=["question_id", "example_id"]).mean()
            for system, scores in runs.items()
        }
        self.noises = noise_by_system(runs, trained)

    def estimate(self, system: str) -> Estimate:
        return estimate(self.means[system], self._resamples, seeds=[self.noises[system]])

    def compare(self, one: str, other: str, same_weights: bool = False) -> Estimate:
        """With the same weights on both sides, most of a seed's luck cancels out."""
        if same_weights:
            noises = [seed_noise(self.runs[one] - self.runs[other])]
        else:
            noises = [self.noises[one], self.noises[other]]
        return compare(self.means[one], self.means[other], self._resamples, seeds=noises)

    def against_zero(self, system: str) -> Estimate:
        """For scores that are differences already."""
        return compare(self.means[system], 0, self._resamples, seeds=[self.noises[system]])


def by_run(scored: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Each system's rows by seed, question and example. A control has no seed, and gets 0."""
    rows = scored.assign(seed=scored["seed"].fillna(0) if "seed" in scored else 0)
    indexed = rows.set_index(["seed", "question_id", "example_id"])
    return dict(list(indexed.groupby("system", sort=False)))


def columns_of(
    scored: pd.DataFrame, metrics: Iterable[str], trained: Collection[str], resamples: int
) -> dict[str, Column]:
    tables = by_run(scored)
    return {
        key: Column({system: rows[key] for system, rows in tables.items()}, trained, resamples)
        for key in metrics
    }


class Standings:
    """The figures of the tables that set systems and controls side by side."""

    def __init__(self, scored: pd.DataFrame, plan: EvaluationPlan, resamples: int) -> None:
        self._plan, self._resamples = plan, resamples
        self._systems = list(scored["system"].unique())
        self._columns = columns_of(scored, plan.metrics, plan.trained, resamples)
        self._contrasted = [key for key in plan.metrics_in(CONTRASTS) if scored[key].notna().any()]

    def estimates(self, distrusted: Collection[str] = ()) -> dict[str, ByMetric]:
        """Each mean with its interval, its deviation over seeds, and whether it earns a †."""
        plan = self._plan
        found: dict[str, ByMetric] = {system: {} for system in self._systems}
        for key, column in self._columns.items():
            tested = plan.labels if plan.metrics[key].paired else ()
            winners = earn_daggers(
                self._merits(key), tested, plan.baselines, self._resamples, seeds=column.noises
            )
            for system, scores in column.runs.items():
                deviation = scores.groupby(level="seed").mean().std()
                found[system][key] = column.estimate(system)._asdict() | {
                    "beats_baselines": system in winners and system not in distrusted,
                    "deviation": None if pd.isna(deviation) else float(deviation),
                }
        return found

    def best_baselines(self) -> dict[str, str]:
        """By metric: what a † is tested against."""
        return {
            key: best
            for key, metric in self._plan.metrics.items()
            if metric.paired and metric.sign
            if (best := best_of(self._merits(key), self._plan.baselines))
        }

    def leaders(self) -> ByMetric:
        plan, found = self._plan, {}
        for key in self._contrasted:
            column, sign = self._columns[key], plan.metrics[key].sign
            found[key] = sign and find_leader(
                column.means,
                sign,
                plan.labels,
                FIXED_CONTROLS,
                self._resamples,
                seeds=column.noises,
            )
        return {key: leader for key, leader in found.items() if leader}

    def contrasts(self, subject: str | None) -> dict[str, ByMetric]:
        """One system less each other system and control. Empty if that system did not run."""
        if subject is None or subject not in self._systems:
            return {}
        itself = self._plan.swapped_controls.get(subject)
        return {
            other: {
                key: self._columns[key].compare(subject, other, other == itself)._asdict()
                for key in self._contrasted
            }
            for other in self._systems
            if other not in (subject, ORACLE)
        }

    def _merits(self, key: str) -> dict[str, pd.Series]:
        """Scores of which the higher is the better."""
        sign = self._plan.metrics[key].sign
        return {system: sign * scores for system, scores in self._columns[key].means.items()}


def length_controls(scored: pd.DataFrame, scorer: Scorer, resamples: int) -> dict[str, Any]:
    """The control is the question and then the `stock` answer, cut to each answer's words."""
    measures, plan = list(filter(scorer.has_metric, MEASURES)), scorer.plan
    stock = scored.loc[scored["system"] == "stock", "answer"].iloc[0]
    own = scored[scored["system"].isin(plan.labels)]
    cut = []
    for (system, seed), run in own.groupby(["system", "seed"], sort=False):
        answers = run.set_index("example_id")["answer"]
        texts = scorer.test["question"][answers.index].combine(
            answers, lambda question, answer: cut_to(answer, question, stock)
        )
        cut.append(scorer.score(texts, only=measures).assign(system=system, seed=seed))
    systems = by_run(own)
    found: dict[str, ByMetric] = {system: {} for system in systems}
    for key, control in columns_of(pd.concat(cut), measures, plan.trained, resamples).items():
        gains = {system: rows[key] - control.runs[system] for system, rows in systems.items()}
        gain = Column(gains, plan.trained, resamples)
        for system in systems:
            found[system][key] = {
                "control": control.estimate(system)._asdict(),
                "difference": gain.against_zero(system)._asdict(),
            }
    return found


def cut_to(answer: str, question: str, stock: str) -> str:
    """The question takes at most half of the words."""
    length = len(answer.split())
    words = question.split()[: (length + 1) // 2]
    return " ".join([*words, *stock.split() * length][:length])
