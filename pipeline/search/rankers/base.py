"""Rankers that heed no user: how one is chosen on validation, and the two controls."""

from collections.abc import Callable, Iterable
from functools import lru_cache

import numpy as np

from pipeline.search.benchmark.data import Benchmark
from pipeline.search.benchmark.ragged import Ragged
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


def controls(benchmark: Benchmark) -> dict[str, Ranker]:
    popularity = benchmark.sales / (benchmark.sales.max() + 1)  # Under 1, so it only breaks ties.
    names, categories = benchmark.names["category"], benchmark.links["category"]
    texts = (" ".join(names[id] for id in categories[item]) for item in range(len(categories)))
    by_item = Ragged.of(map(benchmark.vocabulary.query, texts))
    items, _, words = by_item.take(np.arange(len(by_item)))

    def overlap(query: int) -> Scores:
        """How many of the query's words are in the names of the item's categories."""
        matched = items[np.isin(words, benchmark.words["query"][query])]
        return np.bincount(matched, minlength=len(popularity)) + popularity

    return {"popularity": lambda query: popularity, "overlap": overlap}
