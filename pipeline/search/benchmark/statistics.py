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
    train, test = (
        [frozenset(benchmark.words["query"][id]) for id in np.unique(benchmark.queries[it].values)]
        for it in ("train", "test")
    )
    splits["test"]["queries_seen_in_training"] = sum(map(set(train).__contains__, test))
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
