"""Bringing a store's products into line with a table of them."""

import sqlite3
from collections import Counter
from itertools import groupby
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from pipeline.corpus.posts import listings_in
from pipeline.corpus.records import BY_SKU
from pipeline.corpus.tables.statuses import NOT_PUBLIC
from pipeline.errors import print_warning
from pipeline.facts import LISTING, Fact, Source
from pipeline.io.arrow import rows_of
from pipeline.store.catalogue import know, surely_listed_as
from pipeline.store.ids import product_key
from pipeline.store.ingested import PLACE, Ingested
from pipeline.store.matching import End, is_cut_from
from pipeline.store.posts import Post, delete_posts, insert_posts, select_posts
from pipeline.store.removal import Removed
from pipeline.store.schema import HIDDEN, LISTED, WITHDRAWN, searched_words
from pipeline.store.withdrawal import IF_EDITED, CutOffError, Overlap, Scope

PARTS = {"title": Source.TITLE, "description": Source.DESCRIPTION, "features": Source.FEATURE}
_IS_LISTING = f"product = ? AND source IN ({', '.join(repr(each.value) for each in LISTING)})"
Row = dict[str, Any]


class ProductUpdate:
    def __init__(self, store: sqlite3.Connection, table: Ingested, removed: Removed) -> None:
        self._store, self._table, self._removed = store, table, removed
        self._counts, self._parents = Counter[str](), dict[str, str | None]()

    def run(self, scope: Scope | None) -> Counter[str]:
        table, store = self._table, self._store
        held = {
            each for (each,) in store.execute(f"SELECT asin FROM products WHERE state = '{LISTED}'")
        }
        overlap, ids = Overlap(len(held)), pq.read_table(table.table, columns=["asin"])["asin"]
        table.is_export, is_end_new = not held, False
        for batch in table.by_product({asin: asin for asin in ids.to_pylist()}):
            for asin, group in groupby(_rows_in(batch), lambda row: row["asin"]):
                rows = list(group)
                end = table.end_of(rows[-1][PLACE], scope is not None)
                outcome = self._add(asin, rows, end, asin in held)
                is_end_new |= end is End.MID_LINE and outcome != "unchanged"
                self._counts.update([outcome] if outcome else [])
                overlap.listed += asin in held
                overlap.repeated += outcome == "unchanged"
                held.discard(asin)
        self._join_families()
        self._adopt_posts()
        overlap.listed += len(held & table.unread)
        table.is_export |= overlap.repeated > 0
        lacking = sorted(held - table.unread)
        if table.may_be_cut and table.is_export and (lacking or is_end_new):
            raise CutOffError(table.file)
        # A list of prices, say, is no catalogue.
        if (scope or table.has("title")) and overlap.is_full(scope, table):
            for asin in lacking:
                self._withdraw(asin, WITHDRAWN)
            self._counts["withdrawn"] += len(lacking)
            table.withdrawn.extend(lacking)
        return self._counts

    def _add(self, asin: str, rows: list[Row], end: End, is_held: bool) -> str | None:
        parent = _first(rows, "parent_asin")
        if any(map(self._removed.has_product, filter(None, [asin, parent]))):
            return "removed"
        know(self._store, asin)
        self._set_keys(asin, rows)
        is_hidden = any(row["left_out"] for row in rows)
        if self._table.has("parent_asin") and (parent or self._table.is_table) and not is_hidden:
            self._parents[asin] = parent
        if is_hidden:
            self._withdraw(asin, HIDDEN)
            self._table.withdrawn.extend([asin] if is_held else [])
            return "withdrawn" if is_held else None
        query = f"SELECT 1 FROM products WHERE asin = ? AND state = '{HIDDEN}'"
        if not self._table.has_status and self._store.execute(query, [asin]).fetchone():
            return NOT_PUBLIC
        before = self._store.total_changes
        self._set_listing(asin, rows, end)
        levels = (level for row in rows for path in row["categories"] for level in path)
        self._set_searched(
            asin, brand=_first(rows, "brand"), category="\n".join(dict.fromkeys(levels))
        )
        if not is_held:
            return "added"
        return "replaced" if self._store.total_changes > before else "unchanged"

    def _set_listing(self, asin: str, rows: list[Row], end: End) -> None:
        query = "SELECT title, url, variant, state FROM products WHERE asin = ?"
        _, url, variant, state = before = self._store.execute(query, [asin]).fetchone()
        stored = select_posts(self._store, _IS_LISTING, asin)
        texts = {
            source: [each.text for each in stored if each.source == source]
            for source in PARTS.values()
        }
        facts: list[Fact] = [fact for row in rows for fact in row["facts"]]
        # A row that is blank throughout is a variant's or a picture's.
        for column, source in PARTS.items() if facts else ():
            given = list(dict.fromkeys(fact.text for fact in facts if fact.source == source))
            if not self._table.has(column):
                continue
            if not _is_cut(given, texts[source], end, source):
                texts[source] = given
            elif end is End.MID_LINE:
                raise CutOffError(self._table.file)
            else:
                print_warning(
                    f"{self._table.file} cuts off the {column} of {asin!r:.60}, so it stays. "
                    f"{IF_EDITED}"
                )
        title = next(iter(texts[Source.TITLE]), None)
        url = _first(rows, "url") if self._table.has("url") else url
        if _first(rows, "parent_asin") not in (None, asin):
            variant = _first(rows, "variant") or title or variant
        # Only a row that says something of the product, or that it is public, brings it back.
        state = state if state and not facts and not self._table.has_status else LISTED
        if (title, url, variant, state) != before:
            self._store.execute(
                "UPDATE products SET (title, url, variant, state, words) = (?, ?, ?, ?, ?) "
                "WHERE asin = ?",
                [title, url, variant, state, searched_words(asin, title or ""), asin],
            )
        posts = [
            Post(asin, source.value, text, url=url, variant=variant)
            for source in texts
            for text in texts[source]
        ]
        if posts != [each._replace(gist=0, row=None) for each in stored]:
            delete_posts(self._store, stored)
            insert_posts(self._store, posts)

    def _set_searched(self, asin: str, **values: str | None) -> None:
        for column, value in values.items():
            if value:
                self._store.execute("INSERT OR IGNORE INTO listings (asin) VALUES (?)", [asin])
                self._store.execute(
                    f"UPDATE listings SET {column} = ?1 WHERE asin = ?2 AND {column} IS NOT ?1",
                    [value, asin],
                )

    def _set_keys(self, asin: str, rows: list[Row]) -> None:
        """Where a product's rows are its variants, each SKU names one."""
        keys = {product_key(row["sku"]): row["variant"] for row in rows if row["sku"]}
        keys[product_key(asin)] = None
        query = "SELECT key, variant FROM product_keys WHERE asin = ?"
        if self._table.has("sku") and keys != dict(self._store.execute(query, [asin])):
            self._store.execute("DELETE FROM product_keys WHERE asin = ?", [asin])
            query = "INSERT INTO product_keys (key, variant, asin) VALUES (?, ?, ?)"
            self._store.executemany(query, ((*each, asin) for each in keys.items()))

    def _withdraw(self, asin: str, state: str) -> None:
        """Its customers' posts stay, unseen, in case it returns."""
        self._store.execute(f"DELETE FROM posts WHERE {_IS_LISTING}", [asin])
        query = "UPDATE products SET state = ?, title = NULL, words = '' WHERE asin = ?"
        self._store.execute(query, [state, asin])

    def _join_families(self) -> None:
        """Last, as a parent may come after its variants, and be named by its SKU."""
        query = """SELECT asin FROM product_keys JOIN products USING (asin)
            WHERE key = ?1 AND asin != ?2 AND state > '' ORDER BY (asin = ?3) = ?4"""
        for asin, given in self._parents.items():
            name = given.removeprefix(BY_SKU) if given else asin
            found = self._store.execute(query, [product_key(name), asin, name, name != given])
            heads = [each for (each,) in found if self._parents.get(each) in (None, each)]
            parent = asin if given in (None, asin) else next(iter(heads), name)
            know(self._store, parent)
            self._store.execute(
                "UPDATE products SET parent = ?2 WHERE asin = ?1 AND parent != ?2", [asin, parent]
            )

    def _adopt_posts(self) -> None:
        """Those that came before their product did, under another spelling of its id."""
        unlisted = """SELECT asin FROM products WHERE state IS NULL AND asin = parent
            UNION SELECT product FROM orders UNION SELECT product FROM faq WHERE product != ''
            EXCEPT SELECT asin FROM products WHERE state > ''"""
        for (name,) in self._store.execute(unlisted).fetchall():
            if asin := surely_listed_as(self._store, name):
                posts = select_posts(self._store, "product = ?", name)
                own = select_posts(self._store, "product = ?", asin)
                taken = set(map(_identity, own))
                moved = (each for each in posts if _identity(each) not in taken)
                delete_posts(self._store, posts)
                insert_posts(self._store, (each._replace(product=asin) for each in moved))
                query = "UPDATE OR REPLACE orders SET product = ? WHERE product = ?"
                self._store.execute(query, [asin, name])
                query = """UPDATE OR REPLACE faq SET product = ?1, sku = coalesce((
                    SELECT key FROM product_keys WHERE (asin, key) = (?1, ?3) AND variant > ''
                ), '') WHERE product = ?2"""
                self._store.execute(query, [asin, name, product_key(name)])


def _is_cut(given: list[str], stored: list[str], end: End, source: Source) -> bool:
    """Titles and items have no full stop, so the loss of a whole one is an edit."""
    if end is End.MID_LINE:
        return is_cut_from(" ".join(given), " ".join(stored), end)
    *whole, last = given or [""]
    is_in_step = len(stored) > len(whole) and stored[: len(whole)] == whole
    end = End.NONE if source is Source.TITLE else end
    return is_in_step and is_cut_from(last, stored[len(whole)], end)


def _identity(post: Post) -> object:
    return post.source, post.id or (post.gist, post.user)


def _rows_in(batch: pa.Table) -> list[Row]:
    columns = (
        "asin",
        "url",
        "brand",
        "categories",
        "left_out",
        "parent_asin",
        "sku",
        "variant",
        PLACE,
    )
    return [
        dict(zip(columns, cells, strict=True), facts=facts)
        for cells, facts in zip(rows_of(batch, *columns), listings_in(batch), strict=True)
    ]


def _first(rows: list[Row], column: str) -> Any:
    return next((row[column] for row in rows if row[column]), None)
