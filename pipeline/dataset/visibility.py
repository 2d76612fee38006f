"""Which posts of a collection an example may see.

Each post carries a few marks, and each example the marks that it must avoid. A list of hidden
posts would instead grow with the square of a seller's answers.
"""

from collections.abc import Iterator
from datetime import date
from functools import cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from pipeline.io.arrow import rows_of

UNMARKED = 0
# An undated post counts as the latest, and an undated answer as the earliest.
LAST_DAY, FIRST_DAY = 2**31 - 1, -(2**31)
MARKS = {
    "wording": pa.int64(),  # Of its author and text, if it copies one of that author's examples.
    "thread": pa.int64(),  # Of the question that it asks or answers.
    "day": pa.int32(),
    "product": pa.int64(),  # Of what it is about, if it is in a history.
}
HIDDEN = {
    "hidden_wordings": pa.list_(pa.int64()),
    "hidden_threads": pa.list_(pa.int64()),
    # These two hide from the history alone.
    "hidden_from_day": pa.int32(),
    "hidden_products": pa.list_(pa.int64()),
}


@cache
def day_of(written: str | None) -> int:
    """Of a post's date, counted from 1970."""
    return (date.fromisoformat(written) - date(1970, 1, 1)).days if written else LAST_DAY


class Hidden(NamedTuple):
    wordings: list[int] | None
    threads: list[int] | None
    from_day: int | None = None
    products: list[int] | None = None

    def in_facts(self) -> "Hidden":
        return Hidden(self.wordings, self.threads)


def hidden_of(examples: pa.Table) -> Iterator[Hidden]:
    return map(Hidden._make, rows_of(examples, *HIDDEN))


class Collections:
    """A table of posts or snippets, put in order of their owners."""

    def __init__(self, table: pa.Table) -> None:
        owners = table["owner"].cast(pa.large_string()).combine_chunks().dictionary_encode()
        codes = owners.indices.to_numpy()
        self.order = np.argsort(codes, kind="stable")  # The table's row at each place.
        ends = np.cumsum(np.bincount(codes)).tolist()
        spans = map(slice, [0, *ends], ends)
        self.spans = dict(zip(owners.dictionary.to_pylist(), spans, strict=False))
        self._wording, self._thread, self._day, self._product = (
            table[name].to_numpy()[self.order] for name in MARKS
        )

    def visible(self, span: slice, hidden: Hidden) -> NDArray[np.bool_]:
        visible = np.ones(span.stop - span.start, bool)
        for wording in hidden.wordings or ():
            visible &= self._wording[span] != wording
        for thread in hidden.threads or ():
            visible &= self._thread[span] != thread
        if hidden.from_day is not None:
            visible &= self._day[span] < hidden.from_day
        for product in hidden.products or ():
            visible &= self._product[span] != product
        return visible
