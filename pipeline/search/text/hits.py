"""A value for some of the products. Most words are in few, so a full array would be wasted."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pipeline.search.benchmark.ragged import Ids

Values = NDArray[np.float32]


class Hits(NamedTuple):
    products: Ids  # Ascending, and each once.
    values: Values

    def has(self, product: int) -> bool:
        place = self.products.searchsorted(product)
        return bool(place < len(self.products) and self.products[place] == product)

    def add_to(self, totals: Values, weight: float) -> None:
        np.add.at(totals, self.products, np.float32(weight) * self.values)

    def once(self) -> "Hits":
        return Hits(self.products, np.ones_like(self.values))


def merged(parts: Sequence[Hits], combine: np.ufunc) -> Hits:
    """A product may come more than once, and in any order."""
    products, values = map(np.concatenate, zip(*parts, strict=True))
    if (products[1:] > products[:-1]).all():
        return Hits(products, values)
    combined = np.zeros(products.max() + 1, np.float32)
    combine.at(combined, products, values)
    products = np.flatnonzero(combined > 0)
    return Hits(products, combined[products])
