"""Which system is best in a metric, and whether its lead is more than chance."""

from collections.abc import Collection, Mapping
from typing import Any

import pandas as pd

from pipeline.evaluation.significance import compare


def find_leader(
    scores: Mapping[str, pd.Series],
    sign: int,
    systems: Collection[str],
    controls: Collection[str],
    resamples: int,
    by: str = "question_id",
) -> dict[str, Any] | None:
    """The best of `systems`, less the next best and less the best of `controls`."""
    defined = [name for name, row in scores.items() if row.notna().any()]
    ranked = sorted(defined, key=lambda name: -sign * scores[name].mean())
    contenders = [name for name in ranked if name in systems]
    if not contenders:
        return None
    best = contenders[0]
    rivals = [*contenders[1:2], *[name for name in ranked if name in controls][:1]]
    leads = {name: compare(scores[best], scores[name], resamples, by)._asdict() for name in rivals}
    return {"system": best, "mean": float(scores[best].mean()), "leads": leads}
