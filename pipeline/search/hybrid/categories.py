"""Whether a query names a product's categories in full, and not just some of their words."""

import numpy as np
import pyarrow as pa

from pipeline.search.hybrid.graph import named_marks, rarity
from pipeline.search.hybrid.shop import Shop
from pipeline.search.runs import Scores
from pipeline.search.text.terms import term_stem, typed_words
from pipeline.text.stop_words import STOP_WORDS


class NamedCategories:
    def __init__(self, shop: Shop) -> None:
        names, has = named_marks(shop.products.field("categories"))
        self._products = has.T.tocsr()  # By category.
        self._stem_ids, self._stems = named_marks(
            pa.array(map(_stems, names), pa.list_(pa.string()))
        )
        self._sizes, self._rarity = self._stems.sum(1), rarity(has)
        self._totals = (has @ self._rarity).clip(1e-9)

    def signals(self, query: str) -> dict[str, Scores]:
        stems = _stems(query)
        asked = [self._stem_ids[stem] for stem in stems if stem in self._stem_ids]
        if not asked:
            return {}
        has_stems = self._stems[:, asked].toarray()  # [categories, asked]
        named = np.flatnonzero((has_stems.sum(1) == self._sizes) & (self._sizes > 0))
        if not len(named):
            return {}
        covered = np.zeros(len(self._totals), np.float32)
        products = self._products[named]
        for in_categories in has_stems[named].T:
            covered += (in_categories @ products).clip(max=1)
        return {
            # Of the query's words, and of the product's categories, where rare ones count most.
            "named_words": covered / max(1, len(stems)),
            "named_categories": self._rarity[named] @ products / self._totals,
        }


def _stems(text: str) -> list[str]:
    return sorted({term_stem(word) for word in typed_words(text) if word not in STOP_WORDS})
