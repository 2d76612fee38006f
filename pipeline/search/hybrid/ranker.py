"""The signals of a query and a user, and their weighted sum."""

from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np

from pipeline.search.benchmark.ragged import Ids
from pipeline.search.hybrid.categories import NamedCategories
from pipeline.search.hybrid.graph import PersonalSignal, graph_signals
from pipeline.search.hybrid.shop import Shop
from pipeline.search.runs import Scores, best_items
from pipeline.search.text.index import WordIndex
from pipeline.search.text.matching import Match, Matcher

SALES, TASTE = "sales", "drem_hgn"
# A store's weights, and where a project's start from. docs/hybrid.md says how they were chosen.
DEFAULT_WEIGHTS = {
    "anywhere": 20.0,
    "title": 12.0,
    "brand": 3.0,
    "category": 10.0,
    "description": 2.0,
    "review": 2.0,
    "phrase": 10.0,
    "head": 4.0,
    "spelling": 2.0,
    "title_share": 5.0,
    "named_words": 5.0,
    "named_categories": 2.0,
    SALES: 0.5,
    "same_buyers": 1.0,
    "same_circle": 2.0,
    "linked": 1.0,
    "same_links": 1.0,
    "same_brand": 1.0,
    "same_category": 0.5,
    TASTE: 0.1,
}
UNMATCHED = -1e4  # Added for a product with none of the query's words, which so comes last.


class Request(NamedTuple):
    query: str
    match: Match
    common: dict[str, Scores]  # The signals that are the same for every user.
    purchases: Ids


class Hybrid:
    def __init__(self, shop: Shop, index: WordIndex, taste: PersonalSignal | None = None) -> None:
        self.shop, self._taste = shop, taste
        self.weights: Mapping[str, float] = DEFAULT_WEIGHTS
        self._matcher, self._categories = Matcher(index), NamedCategories(shop)
        self._sales = np.log1p(shop.sales, dtype=np.float32)

    @cached_property
    def personal(self) -> dict[str, PersonalSignal]:
        """Made at the first search with a user."""
        return graph_signals(self.shop) | ({TASTE: self._taste} if self._taste else {})

    def request(self, query: str, user: int) -> Request:
        match = self._matcher(query)
        common = {**match.signals, **self._categories.signals(query), SALES: self._sales}
        return Request(query, match, common, self.shop.bought[user])

    def signals(self, request: Request) -> dict[str, Scores]:
        """Each for every product. Without purchases, the personal ones are left out."""
        query, _, common, purchases = request
        if not len(purchases):
            return common
        return common | {name: each.total(query, purchases) for name, each in self.personal.items()}

    def combined(self, request: Request, signals: dict[str, Scores]) -> Scores:
        scores = np.float32(UNMATCHED) * ~request.match.found
        for name, signal in signals.items():
            scores += self.weights[name] * signal
        return scores

    def scores(self, request: Request) -> Scores:
        return self.combined(request, self.signals(request))


def best_found(scores: Scores, match: Match, hidden: Ids, depth: int) -> Ids:
    """Of the products that match and are not hidden. Ties go to the earlier."""
    shown = match.found.copy()
    shown[hidden] = False
    products = np.flatnonzero(shown)
    return products[best_items(scores[products], hidden[:0], depth)] if len(products) else products
