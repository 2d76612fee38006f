"""Another program's answers, scored against the project's own."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from pipeline.evaluation.comparison import Column, by_run, columns_of
from pipeline.evaluation.plan import EvaluationPlan
from pipeline.evaluation.scoring import Scorer
from pipeline.evaluation.significance import Estimate

YOURS = "Your answers"  # No system can have this name.


def on_pilot(rivals: pd.DataFrame, ids: Collection[str], scorer: Scorer) -> pd.DataFrame:
    """Scored again on these examples alone, as some metrics depend on the whole set."""
    rows = rivals[rivals["example_id"].isin(ids)].set_index("example_id")
    runs = rows.groupby(["system", "seed"], dropna=False, sort=False)
    return pd.concat(
        scorer.score(run).assign(system=system, seed=seed) for (system, seed), run in runs
    )


def is_comparable(stored: pd.DataFrame, controls: pd.DataFrame, metrics: Collection[str]) -> bool:
    """Whether stored scores are of today's examples, metrics and params.

    The `echo` control is in both tables, and scores the same in each only if they are.
    """
    if not set(metrics) <= set(stored.columns):
        return False
    then, now = (by_run(table)["echo"][list(metrics)] for table in (stored, controls))
    return then.index.equals(now.index) and np.allclose(then, now, atol=1e-3, equal_nan=True)


def compare_predictions(
    own: pd.DataFrame, rivals: pd.DataFrame, plan: EvaluationPlan, resamples: int
) -> dict[str, Any]:
    """By metric: the predictions' `scores`, and each rival's mean and paired `difference`."""
    defined = [key for key in plan.metrics if own[key].notna().any()]
    columns = columns_of(pd.concat([own, rivals]), defined, [*plan.trained, YOURS], resamples)
    return {
        "scores": {key: column.estimate(YOURS)._asdict() for key, column in columns.items()},
        "unavailable": [key for key in plan.metrics if key not in defined],
        "against": {
            name: {key: _against(columns[key], name, plan.metrics[key].paired) for key in defined}
            for name in rivals["system"].unique()
        },
    }


def _against(column: Column, rival: str, is_paired: bool) -> dict[str, Any]:
    mean = column.means[rival].mean()
    difference = column.compare(YOURS, rival) if is_paired else Estimate(None, 0)
    return {"mean": None if pd.isna(mean) else float(mean), "difference": difference._asdict()}
