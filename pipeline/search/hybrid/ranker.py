"""The signals of a query and a user, and their weighted sum."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from pipeline.io.files import read_json
from pipeline.search.benchmark.ragged import Ids
from pipeline.search.hybrid.categories import NamedCategories
from pipeline.search.hybrid.graph import Circles, PersonalSignal, graph_signals
from pipeline.search.hybrid.meaning import Meaning
from pipeline.search.hybrid.shop import Shop
from pipeline.search.runs import Scores, best_items
from pipeline.search.text.index import WordIndex
from pipeline.search.text.matching import Match, Matcher
from pipeline.search.text.names import Mask, Names
from pipeline.search.text.spellings import Synonyms
from pipeline.search.text.terms import PROSE, Field

SALES, MEANING, TASTE = "sales", "meaning", "drem_hgn"
# A store's weights. `typed/fitting.py` learns them.
DEFAULT_WEIGHTS: dict[str, float] = read_json(Path(__file__).with_name("weights.json"))
UNMATCHED = -1e4  # Added for a product with none of the query's words, which so comes last.
WORDS_IN_QUESTION, POPULARITY_IN_NEED = 20, 0.3


class Request(NamedTuple):
    query: str
    match: Match
    found: Mask  # By their words or their meaning.
    common: dict[str, Scores]  # The signals that are the same for every user.
    purchases: Ids


class Hybrid:
    def __init__(
        self,
        shop: Shop,
        index: WordIndex,
        names: Names,
        *,
        synonyms: Synonyms | None = None,
        meaning: Meaning | None = None,
        circles: Circles | None = None,
        taste: PersonalSignal | None = None,
    ) -> None:
        self.shop, self.names, self._meaning, self._taste = shop, names, meaning, taste
        self.circles = circles or Circles(shop)
        self.weights: Mapping[str, float] = DEFAULT_WEIGHTS
        self._matcher = Matcher(index, names, synonyms or Synonyms())
        self._categories = NamedCategories(shop)
        self.popularity = {
            SALES: np.log1p(shop.sales, dtype=np.float32),
            "asked": np.log1p(index.lengths[Field.QUESTION] / WORDS_IN_QUESTION),
        }

    @cached_property
    def personal(self) -> dict[str, PersonalSignal]:
        """Made at the first search with a user."""
        signals = graph_signals(self.shop, self.circles)
        return signals | ({TASTE: self._taste} if self._taste else {})

    def request(self, query: str, user: int) -> Request:
        match = self._matcher(query)
        found, text, popularity = match.found, match.signals, self.popularity
        if match.is_need:
            if prose := [text[field] for field in PROSE if field in text]:
                # Best sellers have many reviews, which hold almost any word.
                text = text | {"need": np.sum(prose, 0)}
                popularity = {name: POPULARITY_IN_NEED * each for name, each in popularity.items()}
            by_words = self.added(np.zeros(len(found), np.float32), text)
            if self._meaning and (likeness := self._meaning(query, match, by_words)) is not None:
                found, text = found | (likeness > 0), text | {MEANING: likeness}
        common = text | self._categories.signals(query) | popularity
        return Request(query, match, found, common, self.shop.bought[user])

    def signals(self, request: Request) -> dict[str, Scores]:
        """Each for every product. One that is 0 for all may be left out."""
        query, _, _, common, purchases = request
        if not len(purchases):
            return common
        return common | {name: each.total(query, purchases) for name, each in self.personal.items()}

    def combined(self, request: Request, signals: dict[str, Scores]) -> Scores:
        return self.added(np.float32(UNMATCHED) * ~request.found, signals)

    def added(self, scores: Scores, signals: Mapping[str, Scores]) -> Scores:
        scores, weighed = scores.copy(), np.empty_like(scores)
        for name, signal in signals.items():
            scores += np.multiply(signal, np.float32(self.weights[name]), out=weighed)
        return scores

    def scores(self, request: Request) -> Scores:
        return self.combined(request, self.signals(request))


def best_found(scores: Scores, found: Mask, hidden: Ids, depth: int) -> Ids:
    """Of the products that are found and not hidden. Ties go to the earlier."""
    shown = found.copy()
    shown[hidden] = False
    products = np.flatnonzero(shown)
    return products[best_items(scores[products], hidden[:0], depth)] if len(products) else products
