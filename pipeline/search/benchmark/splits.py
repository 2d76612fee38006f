"""Which purchases and queries are held out."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pipeline.errors import PageqaError
from pipeline.search.benchmark.ragged import NONE, Ids, Ragged
from pipeline.search.params import BenchmarkParams

MOST_VALID = 2000  # Purchases. They are ranked after every epoch.
MOST_PER_QUERY = 100  # Or two broad queries would be most of the validation set.
Mask = NDArray[np.bool_]


class Validation(NamedTuple):
    """Each field has a row for every purchase outside the test set."""

    held: Mask
    queries: Ragged  # Those that the purchase is relevant to, in its own split.


def hold_out_purchases(users: Ids, share: float, rng: np.random.Generator) -> Mask:
    """Hold out ⌊share · n⌋ of each user's n purchases."""
    return _shuffled_places(users, rng) < _floor(share * np.bincount(users)[users])


def hold_out_queries(by_item: Ragged, count: int, share: float, rng: np.random.Generator) -> Mask:
    """Hold out ⌊share · count⌋ queries, then put one back for each item left with none."""
    held = rng.permutation(count) < _floor(share * np.array(count))
    for item in range(len(by_item)):
        queries = by_item[item]
        if len(queries) and held[queries].all():
            held[rng.choice(queries)] = False
    return held


def hold_out_validation(users: Ids, eligible: Mask, share: float, rng: np.random.Generator) -> Mask:
    """Hold out a share of the training purchases, leaving each user at least one."""
    spare = np.flatnonzero(eligible & (_shuffled_places(users, rng) > 0))
    if not len(spare):
        raise PageqaError("no user has a second training purchase, so none is left for validation")
    held = np.zeros(len(users), bool)
    count = np.clip(round(share * len(users)), 1, MOST_VALID)
    held[rng.permutation(spare)[:count]] = True
    return held


def with_new_queries(
    usual: Validation, purchases: Ids, params: BenchmarkParams, rng: np.random.Generator
) -> Validation:
    """Validation on queries that training lacks, as the test has. `usual` if none can be spared."""
    if not params.valid_queries:
        return usual
    users, items = purchases.T
    owners, _, queries = usual.queries.take(np.arange(len(purchases)))
    asked, places = np.unique(queries, return_inverse=True)
    pairs = np.unique(np.stack([items[owners], places], 1), axis=0)
    by_item = Ragged.grouped(pairs[:, 0], pairs[:, 1], items.max() + 1)
    is_new = hold_out_queries(by_item, len(asked), params.valid_queries, rng)[places]
    new_query = np.full(len(purchases), NONE)
    new_query[owners[is_new]] = queries[is_new]

    # Few items may have a new query. Each gives up no more of its sales than it did to the test.
    spare = hold_out_purchases(items, params.test_share, rng) & (_shuffled_places(users, rng) > 0)
    drawn = np.flatnonzero(spare & (new_query != NONE))
    drawn = drawn[_shuffled_places(new_query[drawn], rng) < MOST_PER_QUERY]
    if not len(drawn):
        return usual
    held = np.zeros(len(purchases), bool)
    held[rng.permutation(drawn)[: usual.held.sum()]] = True
    kept = is_new == held[owners]  # New queries for held purchases, and the others for the rest.
    return Validation(held, Ragged.grouped(owners[kept], queries[kept], len(purchases)))


def _shuffled_places(users: Ids, rng: np.random.Generator) -> Ids:
    """Each user's purchases, numbered from 0 in random order."""
    order = np.lexsort([rng.random(len(users)), users])
    places = np.empty(len(users), int)
    places[order] = np.arange(len(users)) - users[order].searchsorted(users[order])
    return places


def _floor(product: NDArray[np.floating]) -> NDArray[np.floating]:
    return np.floor(product + 1e-9)  # In binary, 0.29 · 100 is just under 29.
