"""Choosing among rankers on validation."""

from collections.abc import Callable, Iterable
from functools import lru_cache

import numpy as np

from pipeline.search.runs import Evaluator, Scorer, Scores

Ranker = Callable[[int], Scores]  # From a query to each item's score.
Setting = dict[str, float]


def for_every_user(rank: Ranker) -> Scorer:
    remembered = lru_cache(maxsize=1024)(rank)
    return lambda users, queries: np.stack([remembered(query) for query in queries.tolist()])


def best_of(
    candidates: Iterable[tuple[Setting, Ranker]], valid: Evaluator
) -> tuple[Setting, Ranker]:
    """The first with the highest MAP, which is added to its setting."""
    scored = (
        (setting | {"valid_map": round(valid.mean_precision(for_every_user(rank)), 4)}, rank)
        for setting, rank in candidates
    )
    return max(scored, key=lambda pair: pair[0]["valid_map"])
