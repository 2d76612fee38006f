"""The reviewed products' metadata: their text, their links, and the queries that they give."""

from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow.parquet as pq

from pipeline.corpus.listing import RELATED
from pipeline.search.benchmark.ragged import Ragged
from pipeline.search.benchmark.words import Vocabulary

Listing = dict[str, Any]


class Queries(NamedTuple):
    words: list[list[int]]
    by_item: Ragged
    from_subpaths: bool


def query_paths(listing: Listing) -> list[list[str]]:
    """The category paths that queries are made of: those of two or more levels."""
    return [path for path in listing.get("categories", []) if len(path) > 1]


def names_of(listings: list[Listing]) -> list[str]:
    """Of all the brands and categories."""
    paths = (path for listing in listings for path in listing.get("categories", []))
    brands = (listing.get("brand", "") for listing in listings)
    return list(dict.fromkeys(chain(brands, *paths)))


def read_listings(products: Path, items: list[str] | None = None) -> dict[str, Listing]:
    """Of these items, or of all. If a product has several rows, a column takes its first value."""
    listings: dict[str, Listing] = {}
    table = pq.read_table(products, filters=[("asin", "in", items)] if items else None)
    for batch in table.to_batches(10_000):
        for row in batch.to_pylist():
            filled = {column: value for column, value in row.items() if value}
            listings[row["asin"]] = filled | listings.get(row["asin"], {})
    return listings


def graph_of(
    listings: list[Listing], items: list[str]
) -> tuple[dict[str, list[str]], dict[str, Ragged]]:
    """The names of each kind of entity, and each relation's links."""
    ids: dict[str, dict[str, int]] = {"brand": {}, "category": {}, "related": {}}
    catalogue = set(items)

    def numbered(kind: str, rows: Iterable[Iterable[str]]) -> Ragged:
        """Each row's distinct names as ids. A new name gets the next id of its kind."""
        known = ids[kind]
        return Ragged.of(
            [known.setdefault(name, len(known)) for name in dict.fromkeys(row)] for row in rows
        )

    def brands(listing: Listing) -> list[str]:
        return [listing["brand"]] if listing.get("brand") else []

    def categories(listing: Listing) -> list[str]:
        # Deepest first, as a history may have room for only some.
        return [name for path in listing.get("categories", []) for name in reversed(path)]

    links = {
        "brand": numbered("brand", map(brands, listings)),
        "category": numbered("category", map(categories, listings)),
    }
    for relation in RELATED:
        rows = [listing.get(relation, []) for listing in listings]
        if relation != "also_bought":
            rows = [[asin for asin in row if asin in catalogue] for row in rows]
        links[relation] = numbered("related", rows)
    return {kind: list(names) for kind, names in ids.items()}, links


def queries_of(listings: list[Listing], vocabulary: Vocabulary, is_shop: bool = False) -> Queries:
    paths_by_item = [query_paths(listing) for listing in listings]
    # From 2018 on an item has one path. Every item must keep a training query, so none could be
    # held out, unless the path's prefixes are queries too. In a shop, most items have one.
    from_subpaths = is_shop or max(map(len, paths_by_item)) == 1
    # Where no path has more than two levels, the only prefix to be had is the first level.
    is_deep = any(len(path) > 2 for paths in paths_by_item for path in paths)
    shortest = 2 if is_deep and not is_shop else 1
    # No system heeds word order, so the same words in another order must not count as unseen.
    ids: dict[frozenset[int], int] = {}
    words: list[list[int]] = []
    by_item = []
    for paths in paths_by_item:
        if from_subpaths:
            paths = [path[:end] for path in paths for end in range(shortest, len(path) + 1)]
        item_queries = set()
        for path in paths:
            query = vocabulary.query(" ".join(path))
            if not query:
                continue
            word_set = frozenset(query)
            if word_set not in ids:
                ids[word_set] = len(words)
                words.append(query)
            item_queries.add(ids[word_set])
        by_item.append(sorted(item_queries))
    return Queries(words, Ragged.of(by_item), from_subpaths)
