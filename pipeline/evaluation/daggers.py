"""Which systems earn a † in a column of a table, in either pipeline."""

from collections.abc import Collection, Mapping

import pandas as pd

from pipeline.evaluation.significance import LEVEL, p_value


def earn_daggers(
    scores: Mapping[str, pd.Series],
    systems: Collection[str],
    baselines: Collection[str],
    resamples: int,
    by: str = "question_id",
) -> set[str]:
    """Those of `systems` that are significantly above the baseline with the highest mean.

    Higher scores must be better. A control is not among `systems`, so it plays no part.
    """
    rivals = [row for name, row in scores.items() if name in baselines and row.notna().any()]
    if not rivals:
        return set()
    best = max(rivals, key=pd.Series.mean)
    winners = set()
    for name, row in scores.items():
        if name in systems and name not in baselines and (row - best).mean() > 0:
            p = p_value(row - best, resamples, by)
            if p is not None and p < LEVEL:
                winners.add(name)
    return winners
