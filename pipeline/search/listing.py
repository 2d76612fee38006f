"""A benchmark's users, products and training queries, to try searches with."""

from typing import Any

import numpy as np

from pipeline.search.benchmark.data import Benchmark


def listing(benchmark: Benchmark, what: str, search: str, limit: int) -> list[dict[str, Any]]:
    """The rows that contain `search`, by most training purchases. A `limit` of 0 means all."""
    names = benchmark.names
    if what == "users":
        texts, purchases = {"user": names["user"]}, benchmark.bought.lengths
    elif what == "products":
        texts, purchases = {"asin": names["item"], "title": names["title"]}, benchmark.sales
    else:
        texts = {"query": names["query"]}
        purchases = np.bincount(benchmark.queries["train"].values)
    found = []
    for id in np.argsort(-purchases, kind="stable")[: np.count_nonzero(purchases)]:
        row = {column: values[id] for column, values in texts.items()}
        if search.casefold() in " ".join(row.values()).casefold():
            found.append(row | {"purchases": int(purchases[id])})
    return found[:limit] if limit else found
