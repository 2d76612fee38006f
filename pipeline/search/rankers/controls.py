"""Rankers that learn nothing, to show what a score is worth."""

import numpy as np

from pipeline.search.benchmark.data import Benchmark
from pipeline.search.benchmark.ragged import Ragged
from pipeline.search.rankers.tuning import Ranker
from pipeline.search.runs import Scores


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
