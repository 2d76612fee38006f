"""A project's shop and word index: the benchmark's items, then the products that nobody bought."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from pipeline.search.benchmark.catalogue import Listing
from pipeline.search.benchmark.data import LINKS, Benchmark
from pipeline.search.benchmark.purchases import read_purchases, review_texts
from pipeline.search.benchmark.ragged import Ids, Ragged
from pipeline.search.hybrid.shop import Listed, Shop, listed_array
from pipeline.search.text.name_columns import Named, name_columns
from pipeline.search.text.names import Names
from pipeline.search.text.terms import WORD_TABLES, Field
from pipeline.search.text.titles import name_of
from pipeline.search.text.writing import Text, write_words


def listed_products(benchmark: Benchmark, listings: dict[str, Listing]) -> list[Listed]:
    names, links, products = benchmark.names, benchmark.links, []
    for item, asin in enumerate(names["item"]):
        brand = next((names["brand"][id] for id in links["brand"][item]), None)
        categories = [names["category"][id] for id in links["category"][item]]
        products.append(Listed(asin, names["title"][item] or None, brand, categories))
    bought = set(names["item"])
    for asin, listing in listings.items():
        if asin not in bought:
            levels = dict.fromkeys(name for path in listing.get("categories", []) for name in path)
            products.append(Listed(asin, listing.get("title"), listing.get("brand"), list(levels)))
    return products


def shop_of(benchmark: Benchmark, products: list[Listed], splits: Iterable[str]) -> Shop:
    """With the purchases of these splits."""
    places = {product.asin: place for place, product in enumerate(products)}
    related_ids = np.array(
        [places.setdefault(asin, len(places)) for asin in benchmark.names["related"]], int
    )
    items = np.arange(benchmark.count("item"))
    links = [benchmark.links[name].take(items) for name, kind in LINKS.items() if kind == "related"]
    owners, _, related = map(np.concatenate, zip(*links, strict=True))
    users = benchmark.names["user"]
    buyers, sold = np.concatenate([benchmark.purchases[split] for split in splits]).T
    return Shop(
        listed_array(products),
        np.bincount(sold, minlength=len(products)),
        pa.array(users, pa.string(), mask=np.bincount(buyers, minlength=len(users)) == 0),
        Ragged.grouped(buyers, sold, len(users)),
        Ragged.grouped(owners, related_ids[related], len(products)),
    )


def write_names(path: Path, products: list[Listed], listings: dict[str, Listing]) -> None:
    """As one row of lists, since they differ in length."""
    firsts = (listings.get(each.asin, {}).get("description", [None])[0] for each in products)
    named = [
        Named([name_of(each.title, first)], each.brand, each.categories)
        for each, first in zip(products, firsts, strict=True)
    ]
    columns = name_columns(named).items()
    lists = {name: pa.ListArray.from_arrays([0, len(each)], each) for name, each in columns}
    pq.write_table(pa.table(lists), path)


def read_names(path: Path) -> Names:
    table = pq.read_table(path)
    return Names({name: table[name][0].values for name in table.column_names})


def listing_texts(products: list[Listed], listings: dict[str, Listing]) -> Iterator[Text]:
    for place, (asin, title, brand, categories) in enumerate(products):
        listing = listings.get(asin, {})
        described = [*listing.get("description", []), *listing.get("features", [])]
        yield Text(place, Field.TITLE, title or "")
        yield Text(place, Field.BRAND, brand or "")
        yield Text(place, Field.CATEGORY, " ".join(categories))
        yield Text(place, Field.DESCRIPTION, " ".join(described))


class Reviews:
    """Read again, as the benchmark has dropped their digits and their rare words."""

    def __init__(self, benchmark: Benchmark, reviews: Path, orders: Path) -> None:
        self._reviews, count = reviews, pq.read_metadata(reviews).num_rows
        self._items, self._is_trained = np.zeros(0, int), np.zeros(count, bool)
        if count:
            purchases = read_purchases(reviews, orders)
            key = np.array([benchmark.count("item"), 1])  # Makes one number of a user and an item.
            is_trained = np.isin(purchases.pairs @ key, benchmark.purchases["train"] @ key)
            self._items = purchases.item_of_row
            self._is_trained = np.isin(np.arange(count), purchases.rows[is_trained])

    def training(self) -> Iterator[Text]:
        return self._texts(np.flatnonzero(self._is_trained))

    def others(self) -> Iterator[Text]:
        """Those that are held out, and those that count as no purchase."""
        return self._texts(np.flatnonzero(~self._is_trained))

    def _texts(self, rows: Ids) -> Iterator[Text]:
        texts = review_texts(self._reviews, rows)
        for item, text in zip(self._items[rows].tolist(), texts, strict=True):
            yield Text(item, Field.REVIEW, text)


def write_index(path: Path, texts: Iterator[Text], products: int) -> None:
    """If there is one already, the texts are added to it."""
    is_new = not path.exists()
    with closing(sqlite3.connect(path)) as database, database:
        for statement in WORD_TABLES if is_new else ():
            database.execute(statement)
        write_words(database, texts, products)
