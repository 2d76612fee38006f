"""Who bought what, from the ingested reviews and orders. Each review counts as a purchase."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from pipeline.errors import PageqaError
from pipeline.io.arrow import row_groups, rows_of
from pipeline.search.benchmark.ragged import NONE, Ids


class Purchases(NamedTuple):
    names: dict[str, list[str]]  # Of each user and item.
    pairs: Ids  # [n, 2] of user and item, each pair once.
    rows: Ids  # Where each comes from, ascending. The orders' rows follow the reviews'.
    item_of_row: Ids  # For every row, even one that was dropped.
    dropped: dict[str, int]


def read_purchases(reviews: Path, orders: Path) -> Purchases:
    table = pa.concat_tables(
        [
            pq.read_table(reviews, columns=["user_id", "parent_asin"]),
            pq.read_table(orders, columns=["user_id", "asin"]).rename_columns(
                {"asin": "parent_asin"}
            ),
        ]
    )
    users, items = (column.combine_chunks().dictionary_encode() for column in table.columns)
    pairs = np.stack([users.indices.fill_null(NONE), items.indices], 1).astype(int)
    known = np.flatnonzero(pairs[:, 0] != NONE)
    if not len(known):
        raise PageqaError(
            "no review has a user id, nor any order, and search learns from users' purchases. "
            "A store can be searched without: see `pageqa index`."
        )
    _, first_of_pair = np.unique(pairs[known], axis=0, return_index=True)
    rows = known[np.sort(first_of_pair)]
    names = {"user": users.dictionary.to_pylist(), "item": items.dictionary.to_pylist()}
    dropped = {"no_user": len(pairs) - len(known), "repeated": len(known) - len(rows)}
    return Purchases(names, pairs[rows], rows, pairs[:, 1], dropped)


def review_texts(reviews: Path, rows: Ids) -> Iterator[str]:
    """One for each of these ascending rows. An order's is empty."""
    first = 0
    for table in row_groups(reviews, ["summary", "text"]):
        start, stop = rows.searchsorted([first, first + len(table)])
        for summary, text in rows_of(table.take(rows[start:stop] - first), "summary", "text"):
            yield f"{summary or ''} {text}"
        first += len(table)
    yield from [""] * np.count_nonzero(rows >= first)
