"""Another program's scores, against those of the controls and the project's own systems."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import pandas as pd

from pipeline.evaluation.comparison import by_system
from pipeline.evaluation.metrics.entry import MetricEntry
from pipeline.evaluation.scoring import Scorer
from pipeline.evaluation.significance import Estimate, compare, estimate


def on_pilot(rivals: pd.DataFrame, ids: Collection[str], scorer: Scorer) -> pd.DataFrame:
    """Scored again on these examples alone, as some metrics depend on the whole set."""
    rows = rivals[rivals["example_id"].isin(ids)].set_index("example_id")
    runs = rows.groupby(
        ["system", "seed"] if "seed" in rows else ["system"], dropna=False, sort=False
    )
    return pd.concat(scorer.score(run).assign(system=key[0]) for key, run in runs)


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
