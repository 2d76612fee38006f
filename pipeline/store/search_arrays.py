"""A store's products, names and purchases as search reads them. Each update makes them anew.

So a running server has only to read a few arrays, and sees the whole change at once.
"""

import sqlite3
from collections.abc import Mapping
from hashlib import blake2b

import numpy as np
import orjson
import pyarrow as pa
import pyarrow.compute as pc

from pipeline.facts import Source
from pipeline.search.benchmark.ragged import NONE, Ragged
from pipeline.search.hybrid.shop import Listed, Shop, listed_array
from pipeline.search.text.index import Select
from pipeline.search.text.names import Columns, name_columns
from pipeline.search.text.titles import name_of
from pipeline.store.schema import FIRST_WITH_ARRAYS, is_shown

NAMED = "named"  # The digest of what the names were made from, as making them is the slow part.


def read_arrays(select: Select) -> Columns:
    """An older store has none, so they are made each time that it is opened."""
    if select("PRAGMA user_version")[0][0] < FIRST_WITH_ARRAYS:
        return _arrays(select, None)
    rows = select("SELECT name, value FROM search_arrays")
    return {name: pa.ipc.open_stream(value).read_next_batch()[0] for name, value in rows}


def write_arrays(store: sqlite3.Connection) -> None:
    def select(query: str, *values: object) -> list[tuple[object, ...]]:
        return store.execute(query, values).fetchall()

    named = store.execute("SELECT value FROM settings WHERE name = ?", [NAMED]).fetchone()
    for name, array in _arrays(select, named and orjson.loads(named[0])).items():
        if name == NAMED:
            store.execute("REPLACE INTO settings VALUES (?, ?)", [NAMED, f'"{array[0].as_py()}"'])
            continue
        batch, sink = pa.record_batch({name: array}), pa.BufferOutputStream()
        with pa.ipc.new_stream(sink, batch.schema) as stream:
            stream.write(batch)
        store.execute(
            """INSERT INTO search_arrays VALUES (?1, ?2)
            ON CONFLICT (name) DO UPDATE SET value = ?2 WHERE value != ?2""",
            [name, memoryview(sink.getvalue())],
        )


def shop_of(arrays: Columns) -> Shop:
    products = arrays["products"]
    bought = Ragged(arrays["bought"].to_numpy(), arrays["purchases"].to_numpy())
    related = Ragged(np.zeros(0, np.int32), np.zeros(len(products), int))
    return Shop(products, arrays["sales"].to_numpy(), arrays["users"], bought, related)


def _arrays(select: Select, named: str | None) -> Columns:
    """Without the names, if they are still those that `named` is the digest of."""
    rows = select(
        f"""SELECT asin, parent, number, title, brand, category, iif(title > '', NULL, (
            SELECT text FROM posts WHERE product = asin AND source = '{Source.DESCRIPTION}'
            ORDER BY row
        )) FROM products AS own JOIN listings USING (asin)
        WHERE {is_shown(select("PRAGMA user_version")[0][0])} ORDER BY number"""
    )
    families: dict[str, list[tuple]] = {}
    for row in rows:
        families.setdefault(row[1], []).append(row)
    ((last,),) = select("SELECT coalesce(max(number), 0) FROM listings")
    by_number, places = np.full(last + 1, NONE, np.int32), {}
    products, names, numbers = [], [], []
    for place, family in enumerate(families.values()):
        # A family is shown once: as its parent or, if that has no title, as a variant that has.
        family.sort(key=lambda row: (not row[3], row[0] != row[1]))
        asin, _, number, title, brand, category, description = family[0]
        products.append(Listed(asin, title, brand, category.splitlines() if category else []))
        numbers.append(number)
        variants = (row[3] for row in family[1:] if row[3])
        names.append(list(dict.fromkeys([name_of(title, description), *variants])))
        for asin, _, number, *_ in family:
            by_number[number] = places[asin] = place
    arrays = {
        "products": listed_array(products),
        "places": pa.array(by_number),
        "numbers": pa.array(numbers, pa.int32()),
        **_purchases(select, places, len(products)),
    }
    labels = sorted({label for row in rows for label in row[4:6] if label})
    digest = blake2b(orjson.dumps([names, labels]), digest_size=16).hexdigest()
    if digest == named:
        return arrays
    return {**arrays, **name_columns(names, labels), NAMED: pa.array([digest])}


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
