"""Adding cleaned tables to a store, in place of what they supersede."""

import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from pipeline.corpus.sources import TABLE_NAMES, Kind
from pipeline.errors import PageqaError
from pipeline.post_sources import Source, listing_texts
from pipeline.progress import progress
from pipeline.rows import rows_of
from pipeline.store.removal import Removed
from pipeline.store.schema import QUESTION, wording_of
from pipeline.store.sources import Ingested
from pipeline.words import words_of

BATCH_ROWS = 10_000
_LISTING = ", ".join(f"'{each}'" for each in (Source.TITLE, Source.DESCRIPTION, Source.FEATURE))
# A post that is there already keeps its row, and a nameless copy of one is not added.
_ADD_POST = """
    INSERT OR REPLACE INTO posts
        (product, source, id, user, asker, date, rating, url, question, text, wording)
    SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11 WHERE NOT EXISTS (
        SELECT 1 FROM posts WHERE wording = ?11 AND user = ?4
        AND (id, asker, date, rating, url) IS (?3, ?5, ?6, ?7, ?8)
    ) AND NOT EXISTS (
        SELECT 1 FROM posts WHERE ?3 IS NULL AND ?4 = '' AND wording = ?11 AND user > ''
    )"""
_ADD_PRODUCT = """
    INSERT INTO products VALUES (?1, ?2, NULL, NULL, ?3)
    ON CONFLICT DO UPDATE SET parent = ?2 WHERE ?2 NOT IN (?1, parent)"""


class Row(NamedTuple):
    product: str
    source: str
    id: str | None
    user: str  # Empty if unknown.
    asker: str | None
    date: str | None
    rating: float | None
    url: str | None
    question: str | None
    text: str


class Update:
    def __init__(self, store: sqlite3.Connection) -> None:
        self._store, self._removed = store, Removed(store)
        self._given: set[tuple[str, str]] = set()

    def add(self, ingested: Ingested) -> Counter[str]:
        """How many rows were `added`, `replaced`, `unchanged`, or left out as `removed`."""
        if ingested.kind is Kind.META:
            add_batch, counted = self._add_products, "products"
        elif ingested.kind is Kind.ORDERS:
            add_batch, counted = self._add_orders, "orders"
        else:
            _require_distinct_ids(ingested)
            is_review = ingested.kind is Kind.REVIEWS
            add_batch = self._add_reviews if is_review else self._add_answers
            counted = f"posts WHERE source = '{Source.REVIEW if is_review else Source.ANSWER}'"
        counts, before = Counter[str](), self._count(counted)
        with progress("index", ingested.counts["rows"], "row") as bar:
            for batch in _batches(ingested.table):
                counts += add_batch(batch)
                bar.update(len(batch))
        added = max(0, self._count(counted) - before)
        return +Counter(
            added=added,
            replaced=max(0, counts["written"] - added),
            unchanged=counts["unchanged"],
            removed=counts["removed"],
            no_user=counts["no_user"],
            unlisted=counts["unlisted"],
        )

    def _add_products(self, batch: pa.Table) -> Counter[str]:
        counts = Counter[str]()
        columns = ("asin", "brand", "categories", "url", "title", "description", "features")
        for asin, brand, paths, url, title, *texts in rows_of(batch, *columns):
            if self._removed.has_product(asin):
                counts["removed"] += 1
                continue
            levels = "\n".join(dict.fromkeys(level for path in paths for level in path))
            for column, value in {"brand": brand, "category": levels}.items():
                if value and self._is_first(asin, column):
                    self._store.execute("INSERT OR IGNORE INTO listings (asin) VALUES (?)", [asin])
                    self._store.execute(
                        f"UPDATE listings SET {column} = ? WHERE asin = ?", [value, asin]
                    )
            has_listing = any([url, title, *texts])
            if (has_listing or brand or levels) and self._is_first(asin, "row"):
                counts["written"] += 1
            if not has_listing:  # A list of prices, say, must not wipe the listings.
                self._know([(asin, asin)])
                continue
            if self._is_first(asin, "listing"):
                self._clear_listing(asin)
            self._store.execute(
                """UPDATE products SET url = coalesce(url, ?), title = coalesce(title, ?),
                words = iif(title IS NULL, ?, words) WHERE asin = ?""",
                [url, title, _searched_words(asin, title or ""), asin],
            )
            self._add_posts(
                Row(asin, source, None, "", None, None, None, url, None, text)
                for source, text in listing_texts(title, *texts)
            )
        return counts

    def _is_first(self, asin: str, part: str) -> bool:
        """A product may have several rows, of which only the first replaces what was there."""
        is_first = (asin, part) not in self._given
        self._given.add((asin, part))
        return is_first

    def _add_orders(self, batch: pa.Table) -> Counter[str]:
        """One for a product that the store lacks is kept, and counts once the product is there."""
        counts = Counter[str]()
        for user, asin in rows_of(batch, "user_id", "asin"):
            if not user:
                counts["no_user"] += 1
            elif self._removed.has_user(user) or self._removed.has_product(asin):
                counts["removed"] += 1
            else:
                add = self._store.execute(
                    "INSERT OR IGNORE INTO orders VALUES (?, ?)", [user, asin]
                )
                counts["written" if add.rowcount else "unchanged"] += 1
                known = self._store.execute("SELECT 1 FROM products WHERE asin = ?", [asin])
                counts["unlisted"] += not known.fetchone()
        return counts

    def _clear_listing(self, asin: str) -> None:
        self._know([(asin, asin)])
        self._store.execute("UPDATE products SET title = NULL, url = NULL WHERE asin = ?", [asin])
        self._store.execute(
            f"DELETE FROM posts WHERE product = ? AND source IN ({_LISTING})", [asin]
        )

    def _add_reviews(self, batch: pa.Table) -> Counter[str]:
        self._know(rows_of(batch, "parent_asin", "parent_asin"))
        self._know(rows_of(batch, "asin", "parent_asin"))
        columns = ("asin", "parent_asin", "id", "user_id", "day", "rating", "url", "text")
        rows = [
            Row(asin, Source.REVIEW.value, id, user or "", None, day, rating, url, None, text)
            for asin, parent, id, user, day, rating, url, text in rows_of(batch, *columns)
            if not self._removed.has_product(parent)
        ]
        return self._add_posts(rows) + Counter(removed=len(batch) - len(rows))

    def _add_answers(self, batch: pa.Table) -> Counter[str]:
        self._know(rows_of(batch, "asin", "asin"))
        asked = dict.fromkeys(rows_of(batch, "asin", "asker_id", "question_day", "question"))
        self._add_posts(
            Row(asin, QUESTION, None, asker, None, day, None, None, None, question)
            for asin, asker, day, question in asked
            if asker
        )
        columns = ("asin", "id", "user_id", "asker_id", "day", "url", "question", "answer")
        return self._add_posts(
            Row(asin, Source.ANSWER.value, id, user or "", asker, day, None, url, question, answer)
            for asin, id, user, asker, day, url, question, answer in rows_of(batch, *columns)
            if question
        )

    def _add_posts(self, rows: Iterable[Row]) -> Counter[str]:
        worded = [
            (row, wording_of(row.product, row.source, row.question, row.text))
            for row in rows
            if row.text
        ]
        kept = [(*row, wording) for row, wording in worded if not self._is_removed(row, wording)]
        written = self._store.executemany(_ADD_POST, kept).rowcount if kept else 0
        return Counter(
            written=written, unchanged=len(kept) - written, removed=len(worded) - len(kept)
        )

    def _is_removed(self, row: Row, wording: int) -> bool:
        removed = self._removed
        return bool(removed) and (
            removed.has_product(row.product)
            or removed.has_user(row.user)
            or removed.has_user(row.asker)
            or removed.has_post(row.product, row.source, row.id, wording, row.user)
        )

    def _know(self, products: Iterable[tuple[Any, ...]]) -> None:
        """Each is an asin and its parent."""
        rows = [
            (asin, parent, _searched_words(asin, ""))
            for asin, parent in dict.fromkeys(products)
            if not (self._removed.has_product(asin) or self._removed.has_product(parent))
        ]
        self._store.executemany(_ADD_PRODUCT, rows)

    def _count(self, rows: str) -> int:
        return self._store.execute(f"SELECT count(*) FROM {rows}").fetchone()[0]


def _batches(table: Path) -> Iterator[pa.Table]:
    """With each day as its ISO date."""
    with pq.ParquetFile(table) as file:
        fields = [
            field.with_type(pa.string()) if field.type == pa.date32() else field
            for field in file.schema_arrow
        ]
        for group in range(file.num_row_groups):
            rows = file.read_row_group(group).cast(pa.schema(fields))
            yield from (rows.slice(start, BATCH_ROWS) for start in range(0, len(rows), BATCH_ROWS))


def _searched_words(asin: str, title: str) -> str:
    return " ".join(words_of(f"{asin} {title}"))


def _require_distinct_ids(ingested: Ingested) -> None:
    """Or the later post would silently take the place of the earlier."""
    ids = pq.read_table(ingested.table, columns=["asin", "id"]).drop_null()
    counted = ids.group_by(["asin", "id"]).aggregate([([], "count_all")])
    repeated = counted.filter(pc.greater(counted["count_all"], 1))["id"].unique()
    if not len(repeated):
        return
    text = "text" if ingested.kind is Kind.REVIEWS else "answer"
    suspects = pq.read_table(
        ingested.table, columns=["asin", "id", text], filters=pc.field("id").isin(repeated)
    )
    texts: dict[tuple[str, str], str] = {}
    for asin, id, written in rows_of(suspects, "asin", "id", text):
        if written and texts.setdefault((asin, id), written) != written:
            name = TABLE_NAMES[ingested.kind]
            raise PageqaError(
                f"{ingested.file}: two {name} of the product {asin!r:.60} have the id {id!r:.60}. "
                f"Keep one, or name the right column with -S tables.{name}.id=NAME, or none with "
                f"-S tables.{name}.id="
            )
