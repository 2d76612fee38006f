"""The products that `hybrid` ranks, and who bought them. A project and a store each make one.

It is held in Arrow's arrays, which a store saves and a running server opens in milliseconds.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from pipeline.search.benchmark.ragged import NONE, Ids, Ragged

_LISTED = {"asin": pa.string(), "title": pa.string(), "brand": pa.string()}


class Listed(NamedTuple):
    asin: str
    title: str | None
    brand: str | None
    categories: list[str]  # The levels of its paths.


def listed_array(products: Sequence[Listed]) -> pa.StructArray:
    types = _LISTED | {"categories": pa.list_(pa.string())}
    columns = [
        pa.array([each[n] for each in products], kind) for n, kind in enumerate(types.values())
    ]
    keys = pa.array([each.asin.casefold() for each in products], pa.string())
    return pa.StructArray.from_arrays([*columns, keys], [*types, "key"])


@dataclass(frozen=True)
class Shop:
    products: pa.StructArray  # From `listed_array`.
    sales: Ids
    users: pa.StringArray  # Null for one who has bought nothing.
    bought: Ragged  # By user.
    # By product: what its page lists as also bought, also viewed or bought together. Ids past the
    # last product are of products that the shop does not have.
    related: Ragged

    def listed(self, place: int) -> Listed:
        return Listed(*(self.products.field(name)[place].as_py() for name in Listed._fields))

    def place_of(self, asin: str) -> int | None:
        """In any case, but the case that was typed comes first."""
        place = _place(self.products.field("key"), asin.strip().casefold())
        if place == NONE:
            return None
        return max(place, _place(self.products.field("asin"), asin.strip()))

    def user_id(self, user: str | None) -> int:
        return _place(self.users, user.strip()) if user else NONE


def _place(texts: pa.StringArray, text: str) -> int:
    return pc.index(texts, text.encode(errors="replace").decode()).as_py()
