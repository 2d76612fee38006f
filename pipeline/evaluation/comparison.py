"""Systems side by side: intervals, tests against the best baseline, and the spread over seeds."""

from collections.abc import Collection, Iterable
from typing import Any

import pandas as pd

from pipeline.evaluation.metrics.entry import CONTRASTS
from pipeline.evaluation.plan import FIXED_CONTROLS, ORACLE, EvaluationPlan
from pipeline.evaluation.scoring import Scorer
from pipeline.evaluation.significance import compare, earn_daggers, estimate, find_leader

ByMetric = dict[str, dict[str, Any]]
MEASURES = ("rouge1", "rouge2", "rougeL", "new_content_f1")


def by_system(scored: pd.DataFrame, metrics: Iterable[str]) -> dict[str, pd.DataFrame]:
    """Each system's scores by example, averaged over seeds."""
    return {
        system: rows.groupby(["question_id", "example_id"])[list(metrics)].mean()
        for system, rows in scored.groupby("system", sort=False)
    }


def estimates(
    scored: pd.DataFrame, plan: EvaluationPlan, resamples: int, distrusted: Collection[str] = ()
) -> dict[str, ByMetric]:
    """Each mean with its interval, its deviation over seeds, and whether it earns a †."""
    tables = by_system(scored, plan.metrics)
    by_seed = scored.groupby(["system", "seed"])[list(plan.metrics)].mean()
    deviations = by_seed.groupby("system").std().stack().dropna().to_dict()
    found: dict[str, ByMetric] = {system: {} for system in tables}
    for key, metric in plan.metrics.items():
        higher_is_better = {system: metric.sign * table[key] for system, table in tables.items()}
        tested = plan.labels if metric.paired else ()
        winners = earn_daggers(higher_is_better, tested, plan.baselines, resamples)
        for system, table in tables.items():
            found[system][key] = estimate(table[key], resamples)._asdict() | {
                "beats_baselines": system in winners and system not in distrusted,
                "deviation": deviations.get((system, key)),
            }
    return found


def leaders_by_metric(scored: pd.DataFrame, plan: EvaluationPlan, resamples: int) -> ByMetric:
    keys = [key for key in plan.metrics_in(CONTRASTS) if plan.metrics[key].sign]
    tables, found = by_system(scored, keys), {}
    for key in keys:
        scores = {system: table[key] for system, table in tables.items()}
        sign = plan.metrics[key].sign
        if leader := find_leader(scores, sign, plan.labels, FIXED_CONTROLS, resamples):
            found[key] = leader
    return found


def contrasts(
    scored: pd.DataFrame, plan: EvaluationPlan, resamples: int, subject: str = "page"
) -> dict[str, ByMetric]:
    """One system less each other system and control. Empty if that system did not run."""
    metrics = [key for key in plan.metrics_in(CONTRASTS) if scored[key].notna().any()]
    tables = by_system(scored[scored["system"] != ORACLE], metrics)
    if subject not in tables:
        return {}
    own = tables.pop(subject)
    return {
        system: {key: compare(own[key], table[key], resamples)._asdict() for key in metrics}
        for system, table in tables.items()
    }


def length_controls(scored: pd.DataFrame, scorer: Scorer, resamples: int) -> dict[str, Any]:
    """The control is the question and then the `stock` answer, cut to each answer's words."""
    measures = list(filter(scorer.has_metric, MEASURES))
    stock = scored.loc[scored["system"] == "stock", "answer"].iloc[0]
    own = scored[scored["system"].isin(scorer.plan.labels)]
    cut = []
    for (system, _), run in own.groupby(["system", "seed"], sort=False):
        answers = run.set_index("example_id")["answer"]
        texts = scorer.test["question"][answers.index].combine(
            answers, lambda question, answer: cut_to(answer, question, stock)
        )
        cut.append(scorer.score(texts, only=measures).assign(system=system))
    controls, systems = by_system(pd.concat(cut), measures), by_system(own, measures)
    return {
        system: {
            key: {
                "control": estimate(controls[system][key], resamples)._asdict(),
                "difference": compare(table[key], controls[system][key], resamples)._asdict(),
            }
            for key in measures
        }
        for system, table in systems.items()
    }


def cut_to(answer: str, question: str, stock: str) -> str:
    """The question takes at most half of the words."""
    length = len(answer.split())
    words = question.split()[: (length + 1) // 2]
    return " ".join([*words, *stock.split() * length][:length])
