"""A benchmark from ingested reviews, orders and metadata."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from pipeline.errors import PageqaError, print_warning
from pipeline.search.benchmark import splits
from pipeline.search.benchmark.catalogue import (
    Listing,
    graph_of,
    names_of,
    queries_of,
    query_paths,
    read_listings,
)
from pipeline.search.benchmark.data import Benchmark
from pipeline.search.benchmark.purchases import read_purchases, review_texts
from pipeline.search.benchmark.ragged import NONE, Ragged
from pipeline.search.benchmark.words import Vocabulary, index_texts
from pipeline.search.params import BenchmarkParams


def build_benchmark(
    reviews: Path, orders: Path, products: Path, params: BenchmarkParams, is_shop: bool = False
) -> Benchmark:
    """A shop's own tables may have little text, so the paper's rules would leave it no queries."""
    rng = np.random.default_rng(params.seed)
    names, pairs, rows, _, dropped = read_purchases(reviews, orders)
    by_asin = read_listings(products, names["item"])
    if is_shop:
        _warn_of_unlisted(names["item"], by_asin)
    listings = [by_asin.get(asin, {}) for asin in names["item"]]
    has_path = np.array([bool(query_paths(listing)) for listing in listings])
    if not has_path.any():
        raise PageqaError(
            "no reviewed product has a category path of two or more levels, such as "
            "`Home > Lamps`, and training queries are made of those. A store can be searched "
            "without: see `pageqa index`."
        )
    test = splits.hold_out_purchases(pairs[:, 0], params.test_share, rng)
    rest, rest_rows = pairs[~test], rows[~test]
    valid = splits.hold_out_validation(rest[:, 0], has_path[rest[:, 1]], params.valid_share, rng)

    # Test reviews are never read, so not even the vocabulary knows of them.
    texts, kept = review_texts(reviews, rest_rows[~valid]), names_of(listings) if is_shop else []
    vocabulary, words = _index(texts, listings, kept, params.min_count)
    all_queries = queries_of(listings, vocabulary, is_shop)
    query_ids = np.arange(len(all_queries.words), dtype=np.int32)
    held = splits.hold_out_queries(all_queries.by_item, len(query_ids), params.test_share, rng)
    tested = all_queries.by_item.renumbered(np.where(held, query_ids, NONE))
    untested = all_queries.by_item.renumbered(np.where(held, NONE, query_ids))

    # This draw comes last, so that `valid_queries` has no effect on the test set.
    usual = splits.Validation(valid, untested.select(rest[:, 1]))
    valid, asked = splits.with_new_queries(usual, rest, params, rng)
    if valid is not usual.held:
        words["review"] = vocabulary.index(review_texts(reviews, rest_rows[~valid]))
    purchases = {"train": rest[~valid], "valid": rest[valid], "test": pairs[test]}
    queries = {"train": asked.where(~valid), "valid": asked.where(valid)}
    queries["test"] = tested.select(purchases["test"][:, 1])
    for split, relevant_to in queries.items():
        if not len(relevant_to.values):
            raise PageqaError(
                f"no {split} purchase has a {split} query: there are {len(relevant_to):,} such "
                f"purchases and {len(held):,} queries, {held.sum():,} of them held out. Use more "
                "data, or change seed, test_share or min_count under search.benchmark. A store "
                "can be searched with any amount: see `pageqa index`."
            )

    entities, links = graph_of(listings, names["item"])
    names |= entities | {
        "title": [listing.get("title", "") for listing in listings],
        "query": [
            " ".join(vocabulary.spellings[word] for word in query) for query in all_queries.words
        ],
    }
    words["query"] = Ragged.of(all_queries.words)
    summary = {
        "subpaths": all_queries.from_subpaths,
        "names_as_text": params.names_as_text and not len(words["review"].values),
        "dropped": dropped,
    }
    return Benchmark(names, vocabulary, words, links, purchases, queries, summary)


def _warn_of_unlisted(items: list[str], listings: dict[str, Listing]) -> None:
    if unlisted := [asin for asin in items if asin not in listings]:
        print_warning(
            f"{len(unlisted):,} of the {len(items):,} products in reviews and orders are "
            f"not in products, such as {unlisted[0]!r:.60}. Is it another kind of id?"
        )


def _index(
    reviews: Iterable[str], listings: list[Listing], kept: list[str], min_count: int
) -> tuple[Vocabulary, dict[str, Ragged]]:
    """The words of the `kept` texts are in the vocabulary however rare they are."""
    texts = {
        "review": reviews,
        "title": (listing.get("title", "") for listing in listings),
        "description": (" ".join(listing.get("description", [])) for listing in listings),
    }
    vocabulary, (*indexed, _) = index_texts([*texts.values(), kept * min_count], min_count)
    return vocabulary, dict(zip(texts, indexed, strict=True))


def describe(benchmark: Benchmark) -> dict[str, Any]:
    splits = {
        split: {
            "purchases": len(purchases),
            "queries": len(np.unique(benchmark.queries[split].values)),
            "topics": len(benchmark.topics(split).users),
        }
        for split, purchases in benchmark.purchases.items()
    }
    trained = set(_word_sets(benchmark, "train"))
    for split in ("valid", "test"):
        seen = [words for words in _word_sets(benchmark, split) if words in trained]
        splits[split]["queries_seen_in_training"] = len(seen)
    links = {name: round(float(rows.lengths.mean()), 2) for name, rows in benchmark.links.items()}
    return {
        "users": benchmark.count("user"),
        "items": benchmark.count("item"),
        "queries": benchmark.count("query"),
        "words": benchmark.count("word"),
        "has_text": benchmark.has_text,
        "splits": splits,
        "links_per_item": links,
        **benchmark.summary,
    }


def _word_sets(benchmark: Benchmark, split: str) -> list[frozenset[int]]:
    """The words of each of the split's queries, without their order."""
    queries = np.unique(benchmark.queries[split].values)
    return [frozenset(benchmark.words["query"][query]) for query in queries]
