"""Learning a store's default weights from the design queries, and from little-known titles."""

from collections.abc import Iterable, Iterator, Sequence
from random import Random
from zlib import crc32

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp

from pipeline.search.benchmark.ragged import NONE
from pipeline.search.hybrid.known_items import FORMS
from pipeline.search.hybrid.ranker import Hybrid
from pipeline.search.hybrid.weights import Example, example
from pipeline.search.runs import Scores
from pipeline.search.typed.queries import Part, Query

PULL, TITLES = 10, 100
# Guesses, to start from. The queries have no users, so the personal weights stay as they are.
START = {
    "anywhere": 20.0,
    "title": 8.0,
    "brand": 3.0,
    "category": 10.0,
    "description": 2.0,
    "review": 2.0,
    "question": 2.0,
    "main": 3.0,
    "spelling": 2.0,
    "phrase": 6.0,
    "start": 2.0,
    "head": 4.0,
    "kind": 10.0,
    "title_share": 4.0,
    "main_share": 3.0,
    "whole": 2.0,
    "host": 3.0,
    "host_asked": 10.0,
    "unwanted": 30.0,
    "named_words": 5.0,
    "named_categories": 2.0,
    "need": 20.0,
    "meaning": 30.0,
    "sales": 1.0,
    "asked": 0.3,
    "same_buyers": 2.0,
    "same_circle": 4.0,
    "linked": 2.0,
    "same_links": 2.0,
    "same_brand": 2.0,
    "same_category": 1.0,
    "drem_hgn": 0.2,
}


def examples_of(hybrid: Hybrid, queries: Sequence[Query]) -> Iterator[Example]:
    """Queries are mostly for well-known products, so they alone would overrate sales."""
    hybrid.weights, shop, rng = START, hybrid.shop, Random(0)
    asked = [
        (query.text, [place for asin in query.wanted if (place := shop.place_of(asin)) is not None])
        for query in queries
        if query.part is Part.DESIGN
    ]
    labelled = {asin for query in queries for asin in query.wanted}
    never_asked = np.flatnonzero(hybrid.popularity["asked"] == 0).tolist()
    titles = [
        (place, product.title)
        for place, product in zip(never_asked, map(shop.listed, never_asked), strict=True)
        if product.title and product.asin not in labelled and not is_held_out(product.title)
    ]
    for place, title in rng.sample(titles, min(TITLES, len(titles) // 10)):
        asked.append((rng.choice(list(FORMS.values()))(title, rng) or title, [place]))
    for text, wanted in asked:
        yield from example(hybrid, hybrid.request(text, NONE), np.zeros(0, int), np.array(wanted))


def is_held_out(title: str) -> bool:
    """Half are, to measure how well a title finds its product."""
    return bool(crc32(title.encode()) % 2)


def learn_defaults(examples: Iterable[Example]) -> dict[str, float]:
    """A softmax should pick any wanted product. Each weight is drawn towards its start.

    The softmax has a temperature of its own, so that the weights which are not learnt keep their
    proportion to those which are.
    """
    signals, present, shares = map(np.stack, zip(*examples, strict=True))
    start = np.array(list(START.values()))
    signals *= start

    def loss(values: Scores) -> tuple[float, Scores]:
        factors, sharpness = values[:-1], np.exp(values[-1])
        scores = signals @ factors
        logits = (np.where(among, sharpness * scores, -1e9) for among in (present, shares > 0))
        (of_all, all_sum), (of_wanted, wanted_sum) = (
            (each, logsumexp(each, 1, keepdims=True)) for each in logits
        )
        errors = sharpness * (np.exp(of_all - all_sum) - np.exp(of_wanted - wanted_sum))
        gradient = np.tensordot(errors, signals, 2) + PULL * (factors - 1)
        value = (all_sum - wanted_sum).sum() + PULL / 2 * np.square(factors - 1).sum()
        return value, np.append(gradient, (errors * scores).sum())

    bounds = [(0, None)] * len(start) + [(None, None)]
    found = minimize(loss, np.append(np.ones(len(start)), -1), jac=True, bounds=bounds).x
    return dict(zip(START, (found[:-1] * start).round(2).tolist(), strict=True))
