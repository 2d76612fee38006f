"""A store's products, names and purchases as search reads them. Each update makes them anew.

So a running server has only to read a few arrays, and sees the whole change at once.
"""

import sqlite3
from collections import defaultdict
from collections.abc import Mapping
from hashlib import blake2b
from typing import Any, NamedTuple

import numpy as np
import orjson
import pyarrow as pa
import pyarrow.compute as pc

from pipeline.facts import Source
from pipeline.search.benchmark.ragged import NONE, Ragged
from pipeline.search.hybrid.shop import Listed, Shop, listed_array
from pipeline.search.text.index import Select
from pipeline.search.text.name_columns import Named, name_columns
from pipeline.search.text.names import Columns
from pipeline.search.text.titles import name_of
from pipeline.store.schema import FIRST_WITH_ARRAYS, is_shown

NAMED = "named"  # The digest of what the names were made from, as making them is the slow part.


class Row(NamedTuple):
    asin: str
    parent: str
    number: int
    title: str | None
    brand: str | None
    category: str | None
    description: str | None  # Only if it has no title.


def read_arrays(select: Select) -> Columns:
    """An older store has none, so they are made each time that it is opened."""
    if select("PRAGMA user_version")[0][0] < FIRST_WITH_ARRAYS:
        return _arrays(select, None)
    return _unpacked(select("SELECT name, value FROM search_arrays"))


def write_arrays(store: sqlite3.Connection) -> None:
    def select(query: str, *values: object) -> list[Any]:
        return store.execute(query, values).fetchall()

    stored = _unpacked(select("SELECT name, value FROM search_arrays WHERE name = ?", NAMED))
    for name, array in _arrays(select, stored.get(NAMED)).items():
        batch, sink = pa.record_batch({name: array}), pa.BufferOutputStream()
        with pa.ipc.new_stream(sink, batch.schema) as stream:
            stream.write(batch)
        store.execute(
            """INSERT INTO search_arrays VALUES (?1, ?2)
            ON CONFLICT (name) DO UPDATE SET value = ?2 WHERE value != ?2""",
            [name, memoryview(sink.getvalue())],
        )


def _unpacked(rows: list[tuple[str, bytes]]) -> Columns:
    return {name: pa.ipc.open_stream(value).read_next_batch()[0] for name, value in rows}


def shop_of(arrays: Columns) -> Shop:
    products = arrays["products"]
    bought = Ragged(arrays["bought"].to_numpy(), arrays["purchases"].to_numpy())
    related = Ragged(np.zeros(0, np.int32), np.zeros(len(products), int))
    return Shop(products, arrays["sales"].to_numpy(), arrays["users"], bought, related)


def _arrays(select: Select, named_before: pa.Array | None) -> Columns:
    """Without the names, if they are still those that `named_before` is the digest of."""
    rows = select(
        f"""SELECT asin, parent, number, title, brand, category, iif(title > '', NULL, (
            SELECT text FROM posts WHERE product = asin AND source = '{Source.DESCRIPTION}'
            ORDER BY row
        )) FROM products AS own JOIN listings USING (asin)
        WHERE {is_shown(select("PRAGMA user_version")[0][0])} ORDER BY number"""
    )
    families: dict[str, list[Row]] = defaultdict(list)
    for row in map(Row._make, rows):
        families[row.parent].append(row)
    ((last,),) = select("SELECT coalesce(max(number), 0) FROM listings")
    by_number, places = np.full(last + 1, NONE, np.int32), {}
    products, named, numbers = [], [], []
    for place, family in enumerate(families.values()):
        # A family is shown once: as its parent or, if that has no title, as a variant that has.
        shown, *variants = sorted(family, key=lambda row: (not row.title, row.asin != row.parent))
        categories = (shown.category or "").splitlines()
        names = [name_of(shown.title, shown.description), *(r.title for r in variants if r.title)]
        products.append(Listed(shown.asin, shown.title, shown.brand, categories))
        named.append(Named(list(dict.fromkeys(names)), shown.brand, categories))
        numbers.append(shown.number)
        for row in family:
            by_number[row.number] = places[row.asin] = place
    arrays = {
        "products": listed_array(products),
        "places": pa.array(by_number),
        "numbers": pa.array(numbers, pa.int32()),
        NAMED: pa.array([blake2b(orjson.dumps(list(map(tuple, named)))).digest()]),
        **_purchases(select, places, len(products)),
    }
    return arrays if arrays[NAMED] == named_before else {**arrays, **name_columns(named)}


def _purchases(select: Select, places: Mapping[str, int], count: int) -> Columns:
    """A user's purchase counts once. A review without a user counts only as a sale."""
    ((users, asins),) = select(
        f"""SELECT json_group_array(nullif(user, '')), json_group_array(product) FROM (
            SELECT user, product FROM posts NOT INDEXED WHERE source = '{Source.REVIEW}'
            UNION ALL SELECT user, product FROM orders
        )"""
    )
    users, asins = (pa.array(orjson.loads(each), pa.string()) for each in (users, asins))
    found = pc.index_in(asins, pa.array(list(places), pa.string()))
    items = np.array(list(places.values()), int)[found.drop_null().to_numpy()]
    numbered = users.filter(found.is_valid()).dictionary_encode()
    buyers = numbered.indices.fill_null(NONE).to_numpy().astype(int)
    pairs = np.sort((buyers * count + items)[buyers != NONE])
    buyer, item = np.divmod(pairs[np.diff(pairs, prepend=NONE) > 0], max(1, count))
    return {
        "users": numbered.dictionary,
        "purchases": pa.array(np.bincount(buyer, minlength=len(numbered.dictionary))),
        "bought": pa.array(item.astype(np.int32)),
        "sales": pa.array(np.bincount(np.append(item, items[buyers == NONE]), minlength=count)),
    }
