"""A benchmark's size."""

from typing import Any

import numpy as np

from pipeline.search.benchmark.data import Benchmark


def describe(benchmark: Benchmark) -> dict[str, Any]:
    splits = {
        split: {
            "purchases": len(purchases),
            "queries": len(np.unique(benchmark.queries[split].values)),
            "topics": len(benchmark.topics(split).users),
        }
        for split, purchases in benchmark.purchases.items()
    }
    trained = set(_word_sets(benchmark, "train"))
    for split in ("valid", "test"):
        seen = [words for words in _word_sets(benchmark, split) if words in trained]
        splits[split]["queries_seen_in_training"] = len(seen)
    links = {name: round(float(rows.lengths.mean()), 2) for name, rows in benchmark.links.items()}
    return {
        "users": benchmark.count("user"),
        "items": benchmark.count("item"),
        "queries": benchmark.count("query"),
        "words": benchmark.count("word"),
        "has_text": benchmark.has_text,
        "splits": splits,
        "links_per_item": links,
        **benchmark.summary,
    }


def _word_sets(benchmark: Benchmark, split: str) -> list[frozenset[int]]:
    """The words of each of the split's queries, without their order."""
    queries = np.unique(benchmark.queries[split].values)
    return [frozenset(benchmark.words["query"][query]) for query in queries]
