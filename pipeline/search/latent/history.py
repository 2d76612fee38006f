"""A user's history in each domain: their items, and the entities that those link to."""

from collections.abc import Sequence

import numpy as np

from pipeline.search.benchmark.data import RELATIONS, Benchmark
from pipeline.search.benchmark.ragged import NONE, Ids, Ragged


def histories(
    benchmark: Benchmark, users: Ids, domains: Sequence[str], size: int, targets: Ids | None = None
) -> dict[str, Ids]:
    """[users, size] for each domain, from the users' training purchases.

    A target is left out, with its links. Otherwise a model would learn to find it in the history.
    """
    bought = benchmark.bought.padded(users, size + 1)
    if targets is not None:
        bought[bought == targets[:, None]] = NONE
    return histories_of(benchmark, bought, domains, size)


def histories_of(
    benchmark: Benchmark, bought: Ids, domains: Sequence[str], size: int
) -> dict[str, Ids]:
    """For each row of items: the entities that most of its first `size` link to."""
    kept = bought != NONE
    kept &= kept.cumsum(1) <= size
    buyers, items = kept.nonzero()[0], bought[kept]
    by_domain = {}
    for domain in domains:
        owners, entities = buyers, items
        if domain != "item":
            purchases, places, entities = benchmark.links[domain].take(items, size)
            owners = buyers[purchases]
            # One number for each (user, entity) pair, so that `unique` can count them.
            pairs = owners * benchmark.count(RELATIONS[domain]) + entities
            _, first, counts = np.unique(pairs, return_index=True, return_counts=True)
            # The most frequent first. Ties go to the entity that its item lists earlier.
            order = first[np.lexsort([places[first], -counts])]
            owners, entities = owners[order], entities[order]
        rows = Ragged.grouped(owners, entities, len(bought))
        by_domain[domain] = rows.padded(np.arange(len(bought)), size)
    return by_domain
