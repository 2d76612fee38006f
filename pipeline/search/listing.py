"""A benchmark's users, products and training queries, to try searches with."""

from typing import Any

import numpy as np

from pipeline.search.benchmark.data import Benchmark


def listing(benchmark: Benchmark, what: str, search: str, limit: int) -> list[dict[str, Any]]:
    """Those with the most training purchases come first. A `limit` of 0 is none."""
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
    return found[: limit or None]
