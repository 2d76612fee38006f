"""Whether a query names a product's categories in full, and not just some of their words."""

from collections import defaultdict
from functools import lru_cache

import numpy as np

from pipeline.search.hybrid.graph import rarity
from pipeline.search.hybrid.shop import Shop
from pipeline.search.runs import Scores
from pipeline.search.text.terms import term_stem, typed_words
from pipeline.text.stop_words import STOP_WORDS


class NamedCategories:
    def __init__(self, shop: Shop) -> None:
        names, has = shop.categories
        self._products = has.T.tocsr()  # By category.
        self._stems, self._by_stem = list(map(_stems, names)), defaultdict(list)
        for category, stems in enumerate(self._stems):
            for stem in stems:
                self._by_stem[stem].append(category)
        self._rarity = rarity(has)
        self._totals = (has @ self._rarity).clip(1e-9)

    def signals(self, query: str) -> dict[str, Scores]:
        stems = _stems(query)
        touched = {category for stem in stems for category in self._by_stem.get(stem, ())}
        named = {each: self._in(each) for each in sorted(touched) if self._stems[each] <= stems}
        if not named:
            return {}
        covered, weight = np.zeros_like(self._totals), np.zeros_like(self._totals)
        for category, is_in in named.items():
            weight += self._rarity[category] * is_in
        for stem in stems:
            if having := [is_in for each, is_in in named.items() if stem in self._stems[each]]:
                covered += np.any(having, 0)
        # Of the query's words, and of the product's categories, where rare ones count most.
        return {"named_words": covered / len(stems), "named_categories": weight / self._totals}

    def _in(self, category: int) -> np.ndarray:
        start, end = self._products.indptr[category : category + 2]
        is_in = np.zeros(len(self._totals), bool)
        is_in[self._products.indices[start:end]] = True
        return is_in


@lru_cache(100_000)
def _stems(text: str) -> frozenset[str]:
    return frozenset(term_stem(word) for word in typed_words(text) if word not in STOP_WORDS)
