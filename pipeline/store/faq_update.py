"""Bringing a store's own answers into line with a `faq` table."""

import sqlite3
from collections import Counter
from typing import NamedTuple

import pyarrow.parquet as pq

from pipeline.corpus.records import NO_ANSWER
from pipeline.errors import PageqaError, print_warning
from pipeline.io.arrow import rows_of
from pipeline.store.catalogue import surely_listed_as
from pipeline.store.given import products_meant
from pipeline.store.ids import product_key, question_key
from pipeline.store.ingested import Ingested
from pipeline.store.matching import End, is_cut_from
from pipeline.store.removal import Removed
from pipeline.store.withdrawal import IF_EDITED, CutOffError, Overlap, Scope

_IS_KEY = "(product, sku, wording) = (?, ?, ?)"


class Key(NamedTuple):
    product: str
    sku: str
    wording: str


class Said(NamedTuple):
    question: str
    answer: str
    declines: bool


class Row(NamedTuple):
    said: Said
    left_out: str | None
    end: End


class FaqUpdate:
    def __init__(self, store: sqlite3.Connection, table: Ingested, removed: Removed) -> None:
        self._store, self._table, self._removed = store, table, removed
        rows = store.execute(f"SELECT {', '.join(Key._fields + Said._fields)} FROM faq")
        self._stored = {Key(*row[:3]): Said(*row[3:]) for row in rows}
        self._counts, self._overlap = Counter[str](), Overlap(len(self._stored))
        self._is_end_new = False

    def run(self, scope: Scope | None) -> Counter[str]:
        table, overlap, rows = self._table, self._overlap, self._rows(scope)
        blanked = [key for key, row in rows.items() if self._is_blanked(key, row)]
        for key, row in rows.items():
            self._add(key, row)
        unread = {surely_listed_as(self._store, name) or name for name in table.unread}
        lacking = [key for key in self._stored if key not in rows and key.product not in unread]
        overlap.listed, overlap.blanked = overlap.held - len(lacking), len(blanked)
        table.is_export = not overlap.held or overlap.repeated > 0
        if table.may_be_cut and overlap.repeated and (lacking or blanked or self._is_end_new):
            raise CutOffError(table.file)
        if overlap.is_full(scope, table):
            for key in [*lacking, *blanked]:
                self._withdraw(key)
        return self._counts

    def _rows(self, scope: Scope | None) -> dict[Key, Row]:
        """Of rows with one question, a draft or a blank one gives way."""
        meant, rows = products_meant(self._store, self._table), dict[Key, Row]()
        cells = rows_of(pq.read_table(self._table.table), "asin", *Said._fields, "left_out")
        query = "SELECT key FROM product_keys WHERE (key, asin) = (?, ?) AND variant > ''"
        for place, (name, question, answer, declines, left_out) in enumerate(cells):
            product = name and meant[name]
            (sku,) = self._store.execute(query, [product_key(name), product]).fetchone() or [""]
            key, said = Key(product, sku, question_key(question)), Said(question, answer, declines)
            if key not in rows or (rows[key].left_out and not left_out):
                rows[key] = Row(said, left_out, self._table.end_of(place, scope is not None))
            elif not left_out and rows[key].said[1:] != said[1:]:
                raise PageqaError(
                    f"{self._table.file} has two answers to {question!r:.100} for "
                    f"{name or 'all products':.60}, so nothing was changed. Keep one."
                )
        return rows

    def _is_blanked(self, key: Key, row: Row) -> bool:
        return key in self._stored and row.left_out == NO_ANSWER and not self._stays_declined(key)

    def _stays_declined(self, key: Key) -> bool:
        """A column that is absent changes nothing."""
        return key in self._stored and self._stored[key].declines and not self._table.has("decline")

    def _add(self, key: Key, row: Row) -> None:
        old, said = self._stored.get(key), row.said
        if row.left_out:
            if old and row.left_out != NO_ANSWER:
                self._withdraw(key)
            return
        if self._removed.has_product(key.product):
            self._counts["removed"] += 1
            return
        said = said._replace(declines=said.declines or self._stays_declined(key))
        if old and is_cut_from(said.answer, old.answer, row.end):
            if row.end is End.MID_LINE:
                raise CutOffError(self._table.file)
            print_warning(
                f"{self._table.file} cuts off the answer to {said.question!r:.100}, so it stays. "
                f"{IF_EDITED}"
            )
            said = old
        self._counts["unchanged" if said == old else "replaced" if old else "added"] += 1
        self._overlap.repeated += said == old
        if said != old:
            self._is_end_new |= row.end is End.MID_LINE
            self._store.execute("REPLACE INTO faq VALUES (?, ?, ?, ?, ?, ?)", [*key, *said])
        is_known = self._store.execute("SELECT 1 FROM products WHERE asin = ?", [key.product])
        if key.product and not is_known.fetchone():
            self._counts["unlisted"] += 1

    def _withdraw(self, key: Key) -> None:
        self._store.execute(f"DELETE FROM faq WHERE {_IS_KEY}", key)
        self._counts["withdrawn"] += 1
        self._table.withdrawn.append(f"{self._stored[key].question!r:.60}")
