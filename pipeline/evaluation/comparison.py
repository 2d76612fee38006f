"""Systems side by side: intervals, tests against the best baseline, and the spread over seeds."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from pipeline.evaluation.metrics import METRICS
from pipeline.evaluation.significance import beats_the_best, compare, estimate
from pipeline.models.registry import SYSTEMS

CONTRASTED = ("rouge1", "rouge2", "rougeL", "new_content_f1", "length")
ByMetric = dict[str, dict[str, Any]]


def by_system(scored: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Each system's scores by example, averaged over seeds."""
    return {
        system: rows.groupby(["question_id", "example_id"])[list(METRICS)].mean()
        for system, rows in scored.groupby("system", sort=False)
    }


def estimates(scored: pd.DataFrame, resamples: int) -> dict[str, ByMetric]:
    """Each mean with its interval, its deviation over seeds, and whether it earns a †."""
    tables = by_system(scored)
    baselines = [
        table for name, table in tables.items() if name in SYSTEMS and SYSTEMS[name].baseline
    ]
    by_seed = scored.groupby(["system", "seed"])[list(METRICS)].mean()
    spread = by_seed.groupby("system").std().stack().dropna().to_dict()
    found: dict[str, ByMetric] = {system: {} for system in tables}
    for metric, (_, _, sign) in METRICS.items():
        rivals = [sign * table[metric] for table in baselines]
        for system, table in tables.items():
            competes = system in SYSTEMS and not SYSTEMS[system].baseline
            wins = competes and beats_the_best(sign * table[metric], rivals, resamples)
            found[system][metric] = estimate(table[metric], resamples)._asdict() | {
                "beats_baselines": wins,
                "deviation": spread.get((system, metric)),
            }
    return found


def contrasts(
    scored: pd.DataFrame, resamples: int, subject: str = "page", metrics: Sequence[str] = CONTRASTED
) -> dict[str, ByMetric]:
    """One system less each other system and control."""
    tables = by_system(scored[scored["system"] != "oracle"])
    if (own := tables.pop(subject, None)) is None:
        return {}
    return {
        system: {name: compare(own[name], table[name], resamples)._asdict() for name in metrics}
        for system, table in tables.items()
    }
