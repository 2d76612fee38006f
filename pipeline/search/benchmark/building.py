"""A benchmark from ingested reviews and metadata. Each review counts as a purchase."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq

from pipeline.errors import PageqaError
from pipeline.rows import rows_of
from pipeline.search.benchmark import splits
from pipeline.search.benchmark.catalogue import graph_of, queries_of, query_paths, read_listings
from pipeline.search.benchmark.data import Benchmark
from pipeline.search.benchmark.ragged import NONE, Ids, Ragged
from pipeline.search.benchmark.words import index_texts
from pipeline.search.params import BenchmarkParams


def build_benchmark(reviews: Path, products: Path, params: BenchmarkParams) -> Benchmark:
    rng = np.random.default_rng(params.seed)
    names, rows, pairs, dropped = _read_purchases(reviews)
    listings = read_listings(products, names["item"])
    users, items = pairs.T
    test = splits.hold_out_purchases(users, params.test_share, rng)
    has_path = np.array([bool(query_paths(listing)) for listing in listings])
    valid = np.zeros_like(test)
    valid[~test] = splits.hold_out_validation(
        users[~test], has_path[items[~test]], params.valid_share, rng
    )
    masks = {"train": ~test & ~valid, "valid": valid, "test": test}

    # Held-out reviews are never read, so not even the vocabulary knows of them.
    texts = {
        "review": _review_texts(reviews, rows[masks["train"]]),
        "title": (listing.get("title", "") for listing in listings),
        "description": (" ".join(listing.get("description", [])) for listing in listings),
    }
    vocabulary, indexed = index_texts(texts.values(), params.min_count)
    all_queries = queries_of(listings, vocabulary)
    held = splits.hold_out_queries(
        all_queries.by_item, len(all_queries.words), params.test_share, rng
    )
    queries = {}
    for split, mask in masks.items():
        allowed = held if split == "test" else ~held
        query_ids = np.where(allowed, np.arange(len(held), dtype=np.int32), NONE)
        queries[split] = all_queries.by_item.renumbered(query_ids).select(items[mask])
        if not len(queries[split].values):
            raise PageqaError(
                f"no {split} purchase has a {split} query: there are {mask.sum():,} such purchases "
                f"and {len(held):,} queries, {held.sum():,} of them held out. Use more data, or "
                "change seed, test_share or min_count under search.benchmark."
            )

    entities, links = graph_of(listings, names["item"])
    names |= entities | {
        "title": [listing.get("title", "") for listing in listings],
        "query": [
            " ".join(vocabulary.spellings[word] for word in query) for query in all_queries.words
        ],
    }
    words = dict(zip(texts, indexed, strict=True)) | {"query": Ragged.of(all_queries.words)}
    purchases = {split: pairs[mask] for split, mask in masks.items()}
    summary = {"subpaths": all_queries.from_subpaths, "dropped": dropped}
    return Benchmark(names, vocabulary, words, links, purchases, queries, summary)


def _read_purchases(reviews: Path) -> tuple[dict[str, list[str]], Ids, Ids, dict[str, int]]:
    """The names, each purchase's row in the file, its user and item, and the rows dropped."""
    table = pq.read_table(reviews, columns=["user_id", "parent_asin"])
    users, items = (column.combine_chunks().dictionary_encode() for column in table.columns)
    pairs = np.stack([users.indices.fill_null(NONE), items.indices], 1).astype(int)
    known = np.flatnonzero(pairs[:, 0] != NONE)
    if not len(known):
        raise PageqaError("no review has a user id, and search learns from users' purchases")
    _, first_of_pair = np.unique(pairs[known], axis=0, return_index=True)
    rows = known[np.sort(first_of_pair)]
    names = {"user": users.dictionary.to_pylist(), "item": items.dictionary.to_pylist()}
    dropped = {"no_user": len(pairs) - len(known), "repeated": len(known) - len(rows)}
    return names, rows, pairs[rows], dropped


def _review_texts(reviews: Path, rows: Ids) -> Iterator[str]:
    with pq.ParquetFile(reviews) as file:
        first = 0
        for group in range(file.num_row_groups):
            table = file.read_row_group(group, ["summary", "text"])
            start, stop = rows.searchsorted([first, first + len(table)])
            wanted = rows[start:stop] - first
            for summary, text in rows_of(table.take(wanted), "summary", "text"):
                yield f"{summary or ''} {text}"
            first += len(table)
