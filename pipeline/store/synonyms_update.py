"""Bringing a store's synonyms into line with a `synonyms` table."""

import sqlite3
from collections import Counter

import pyarrow.parquet as pq

from pipeline.io.arrow import rows_of
from pipeline.store.ingested import Ingested
from pipeline.store.withdrawal import Scope


def update_synonyms(
    store: sqlite3.Connection, table: Ingested, scope: Scope | None
) -> Counter[str]:
    """A shop keeps them in one short file, so that is the whole list unless it is `--partial`."""
    stored = set(store.execute("SELECT term, synonym FROM synonyms"))
    rows = rows_of(pq.read_table(table.table), "term", "synonym", "left_out")
    given = {(term, synonym) for term, synonym, left_out in rows if not left_out}
    gone = set() if scope is Scope.PARTIAL else stored - given
    store.executemany("DELETE FROM synonyms WHERE (term, synonym) = (?, ?)", gone)
    store.executemany("INSERT INTO synonyms VALUES (?, ?)", sorted(given - stored))
    table.withdrawn += [f"{term!r:.30} for {synonym!r:.30}" for term, synonym in sorted(gone)]
    return +Counter(added=len(given - stored), unchanged=len(given & stored), withdrawn=len(gone))
