"""The products that `hybrid` ranks, and who bought them. A project and a store each make one."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from pipeline.search.benchmark.ragged import Ids, Ragged


class Listed(NamedTuple):
    asin: str
    title: str | None
    brand: str | None
    categories: list[str]  # The levels of its paths.


@dataclass(frozen=True)
class Shop:
    products: list[Listed]
    sales: Ids
    users: dict[str, int]
    bought: Ragged  # By user.
    # By product: what its page lists as also bought, also viewed or bought together. Ids past the
    # last product are of products that the shop does not have.
    related: Ragged

    @cached_property
    def _places(self) -> dict[str, int]:
        exact = {product.asin: place for place, product in enumerate(self.products)}
        return {asin.casefold(): place for asin, place in exact.items()} | exact

    def place_of(self, asin: str) -> int | None:
        """In any case, but the case that was typed comes first."""
        asin = asin.strip()
        return self._places.get(asin, self._places.get(asin.casefold()))
