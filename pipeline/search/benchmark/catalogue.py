"""The reviewed products' metadata: their text, their links, and the queries that they give."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow.parquet as pq

from pipeline.corpus.listing import RELATED
from pipeline.errors import PageqaError
from pipeline.search.benchmark.ragged import Ragged
from pipeline.search.benchmark.words import Vocabulary

Listing = dict[str, Any]


class Queries(NamedTuple):
    words: list[list[int]]
    by_item: Ragged
    from_subpaths: bool


def read_listings(products: Path, items: list[str]) -> list[Listing]:
    """One for each item. Of a product's several rows, the first with a value gives it."""
    listings: dict[str, Listing] = {asin: {} for asin in items}
    for batch in pq.read_table(products, filters=[("asin", "in", items)]).to_batches(10_000):
        for row in batch.to_pylist():
            given = {column: value for column, value in row.items() if value}
            listings[row["asin"]] = given | listings[row["asin"]]
    if not any(len(path) > 1 for each in listings.values() for path in each.get("categories", [])):
        raise PageqaError(
            "no reviewed product has a category path of two or more levels, and queries are made "
            "of those. Search needs Amazon's full metadata, or a ready benchmark."
        )
    return list(listings.values())


def graph_of(
    listings: list[Listing], items: list[str]
) -> tuple[dict[str, list[str]], dict[str, Ragged]]:
    """The names of each kind of entity, and each relation's links."""
    ids: dict[str, dict[str, int]] = {"brand": {}, "category": {}, "related": {}}
    catalogue = set(items)

    def numbered(kind: str, rows: Iterable[Iterable[str]]) -> Ragged:
        known = ids[kind]
        return Ragged.of(
            [known.setdefault(name, len(known)) for name in dict.fromkeys(row)] for row in rows
        )

    # Deepest first, as a history may have room for only some.
    levels = ((name for path in it.get("categories", []) for name in path[::-1]) for it in listings)
    links = {
        "brand": numbered("brand", (filter(None, [each.get("brand")]) for each in listings)),
        "category": numbered("category", levels),
    }
    for relation in RELATED:
        asins = (each.get(relation, []) for each in listings)
        if relation != "also_bought":
            asins = (filter(catalogue.__contains__, row) for row in asins)
        links[relation] = numbered("related", asins)
    return {kind: list(names) for kind, names in ids.items()}, links


def queries_of(listings: list[Listing], vocabulary: Vocabulary) -> Queries:
    paths = [[path for path in each.get("categories", []) if len(path) > 1] for each in listings]
    # With one query each, as from 2018 on, every item would claim its own back for training.
    from_subpaths = max(map(len, paths)) == 1
    if from_subpaths:
        paths = [[path[:end] for path in own for end in range(2, len(path) + 1)] for own in paths]
    # No system heeds word order, so the same words in another order must not count as unseen.
    ids: dict[frozenset[int], int] = {}
    words: list[list[int]] = []

    def id_of(query: list[int]) -> int:
        if ids.setdefault(frozenset(query), len(words)) == len(words):
            words.append(query)
        return ids[frozenset(query)]

    queries = (filter(None, (vocabulary.query(" ".join(path)) for path in own)) for own in paths)
    return Queries(words, Ragged.of(sorted(set(map(id_of, own))) for own in queries), from_subpaths)
