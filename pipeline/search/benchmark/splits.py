"""Which purchases and queries are held out."""

import numpy as np
from numpy.typing import NDArray

from pipeline.errors import PageqaError
from pipeline.search.benchmark.ragged import Ids, Ragged

MOST_VALID = 2000  # Purchases. They are ranked after every epoch.
Mask = NDArray[np.bool_]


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


def _shuffled_places(users: Ids, rng: np.random.Generator) -> Ids:
    """Each user's purchases, numbered from 0 in random order."""
    order = np.lexsort([rng.random(len(users)), users])
    places = np.empty(len(users), int)
    places[order] = np.arange(len(users)) - users[order].searchsorted(users[order])
    return places


def _floor(product: NDArray[np.floating]) -> NDArray[np.floating]:
    return np.floor(product + 1e-9)  # In binary, 0.29 · 100 is just under 29.
