"""The products that `hybrid` ranks, and who bought them. A project and a store each make one.

It is held in Arrow's arrays, which a store saves and a running server opens in milliseconds.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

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

    @cached_property
    def categories(self) -> tuple[dict[str, int], sparse.csr_array]:
        return named_marks(self.products.field("categories"))

    def listed(self, place: int) -> Listed:
        return Listed(*(self.products.field(name)[place].as_py() for name in Listed._fields))

    def place_of(self, asin: str) -> int | None:
        """In any case, but the case that was typed comes first."""
        place = _place(self.products.field("key"), asin.strip().casefold())
        if place == NONE:
            return None
        return max(place, _place(self.products.field("asin"), asin.strip()))

    def user_id(self, user: str | None) -> int:
        return self._user_place(user.strip()) if user else NONE

    @cached_property
    def _user_place(self) -> Callable[[str], int]:
        return lru_cache(1000)(partial(_place, self.users))


def _place(texts: pa.StringArray, text: str) -> int:
    return pc.index(texts, text.encode(errors="replace").decode()).as_py()


def marks(rows: Ragged, least_width: int) -> sparse.csr_array:
    width = max(least_width, rows.values.max(initial=-1) + 1)
    parts = (
        np.ones(len(rows.values), np.float32),
        rows.values.astype(np.int32),
        rows.starts.astype(np.int32),
    )
    matrix = sparse.csr_array(parts, shape=(len(rows), width))
    matrix.sum_duplicates()
    matrix.data[:] = 1
    return matrix


def named_marks(rows: pa.Array) -> tuple[dict[str, int], sparse.csr_array]:
    """Each name's column, whatever its case, and the matrix. A row has a list, a name or none."""
    if pa.types.is_list(rows.type):
        names, lengths = rows.flatten(), rows.value_lengths()
    else:
        names, lengths = rows.drop_null(), rows.is_valid().cast(pa.int32())
    distinct = names.dictionary_encode()
    ids: dict[str, int] = {}
    folded = [ids.setdefault(name.casefold(), len(ids)) for name in distinct.dictionary.to_pylist()]
    numbered = Ragged(np.array(folded, np.int32)[distinct.indices.to_numpy()], lengths.to_numpy())
    return ids, marks(numbered, len(ids))
