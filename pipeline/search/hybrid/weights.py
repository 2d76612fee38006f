"""Learning the weights: a softmax over each query's best products, which should pick the wanted."""

from collections.abc import Iterable, Iterator
from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import log_softmax

from pipeline.search.benchmark.data import Benchmark
from pipeline.search.benchmark.ragged import NONE, Ids
from pipeline.search.hybrid.known_items import FORMS
from pipeline.search.hybrid.ranker import DEFAULT_WEIGHTS, Hybrid, Request, best_found
from pipeline.search.runs import Scores

CANDIDATES = 200
# A store's defaults are learnt from queries that have no users and name no categories. A project's
# have both, and on validation they do better from these.
START = DEFAULT_WEIGHTS | {
    "anywhere": 20.0,
    "brand": 3.0,
    "category": 10.0,
    "named_words": 5.0,
    "named_categories": 2.0,
    "sales": 0.5,
    "same_buyers": 1.0,
    "same_circle": 2.0,
    "linked": 1.0,
    "same_links": 1.0,
    "same_brand": 1.0,
    "same_category": 0.5,
    "drem_hgn": 0.1,
}


class Example(NamedTuple):
    signals: Scores  # [CANDIDATES, signals]
    present: NDArray[np.bool_]  # There may be fewer candidates.
    wanted: Scores  # Sums to 1.


def validation_examples(hybrid: Hybrid, benchmark: Benchmark) -> Iterator[Example]:
    users, queries, relevant = benchmark.topics("valid")
    unranked = np.arange(benchmark.count("item"), len(hybrid.shop.products))
    for query in np.unique(queries):
        asked = hybrid.request(benchmark.names["query"][query], NONE)
        for topic in np.flatnonzero(queries == query).tolist():
            bought = benchmark.bought[users[topic]]
            hidden = np.concatenate([bought, unranked])
            yield from example(hybrid, asked._replace(purchases=bought), hidden, relevant[topic])


def known_item_examples(hybrid: Hybrid, count: int, seed: int) -> Iterator[Example]:
    """Category queries alone would teach nothing of titles. Random users ask these."""
    rng, shop = Random(seed), hybrid.shop
    titled = [each for each in enumerate(shop.products.field("title").to_pylist()) if each[1]]
    for item, title in rng.sample(titled, min(count, len(titled))):
        query = rng.choice(list(FORMS.values()))(title, rng) or title
        user = rng.randrange(len(shop.bought)) if len(shop.bought) else NONE
        yield from example(hybrid, hybrid.request(query, user), np.array([], int), np.array([item]))


def example(hybrid: Hybrid, request: Request, hidden: Ids, wanted: Ids) -> Iterator[Example]:
    """None if the wanted product is not among the best. It is never put there."""
    signals = hybrid.signals(request)
    best = best_found(hybrid.combined(request, signals), request.found, hidden, CANDIDATES)
    is_wanted = np.isin(best, wanted)
    if is_wanted.any():
        grid = np.zeros((CANDIDATES, len(DEFAULT_WEIGHTS)))
        for column, name in enumerate(DEFAULT_WEIGHTS):
            if name in signals:
                grid[: len(best), column] = signals[name][best]
        shares = np.pad(is_wanted / is_wanted.sum(), (0, CANDIDATES - len(best)))
        yield Example(grid, np.arange(CANDIDATES) < len(best), shares)


def learn_weights(examples: Iterable[Example], pull: float) -> dict[str, float]:
    """Each is its start times a factor, which `pull` draws towards 1.

    So a signal that the examples lack keeps its start. No weight is negative, or a reason could
    name something that counted against the product.
    """
    listed, starts = list(examples), np.array(list(START.values()))
    if not listed:
        return dict(START)
    signals, present, wanted = map(np.stack, zip(*listed, strict=True))
    signals *= starts

    def loss(factors: Scores) -> tuple[float, Scores]:
        log_p = log_softmax(np.where(present, signals @ factors, -1e9), axis=1)
        gradient = np.tensordot(np.exp(log_p) - wanted, signals, 2) + pull * (factors - 1)
        return pull / 2 * np.square(factors - 1).sum() - (wanted * log_p).sum(), gradient

    ones = np.ones(len(starts))
    factors = minimize(loss, ones, jac=True, bounds=[(0, None)] * len(ones)).x
    return dict(zip(START, (factors * starts).round(3).tolist(), strict=True))
