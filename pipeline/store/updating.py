"""Adding cleaned tables to a store, in place of what they supersede."""

import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import zip_longest
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from pipeline.corpus.posts import answers_in, listings_in, questions_in, reviews_in, with_dates
from pipeline.corpus.sources import TABLE_NAMES, Kind
from pipeline.errors import PageqaError
from pipeline.facts import Fact, Source
from pipeline.io.arrow import row_groups, rows_of
from pipeline.runtime.progress import progress
from pipeline.store.removal import Removed
from pipeline.store.schema import searched_words
from pipeline.store.sources import Ingested

BATCH_ROWS = 10_000
_LISTING = ", ".join(f"'{each}'" for each in (Source.TITLE, Source.DESCRIPTION, Source.FEATURE))
# A post that is there already keeps its row, and a nameless copy of one is not added.
_ADD_POST = """
    INSERT OR REPLACE INTO posts
        (text, source, id, user, date, rating, url, product, question, asker, wording)
    SELECT ?1, ?2, ?3, coalesce(?4, ''), ?5, ?6, ?7, ?8, nullif(?9, ''), ?10, ?11 WHERE NOT EXISTS (
        SELECT 1 FROM posts WHERE wording = ?11 AND user = coalesce(?4, '')
        AND (id, date, rating, url, asker) IS (?3, ?5, ?6, ?7, ?10)
    ) AND NOT EXISTS (
        SELECT 1 FROM posts WHERE ?3 IS NULL AND ?4 IS NULL AND wording = ?11 AND user > ''
    )"""
_ADD_PRODUCT = """
    INSERT INTO products VALUES (?1, ?2, NULL, NULL, ?3)
    ON CONFLICT DO UPDATE SET parent = ?2 WHERE ?2 NOT IN (?1, parent)"""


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
        rows = rows_of(batch, "asin", "brand", "categories", "url", "title")
        for (asin, brand, paths, url, title), listing in zip(rows, listings_in(batch), strict=True):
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
            has_listing = url or listing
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
                [url, title, searched_words(asin, title or ""), asin],
            )
            self._add_posts(listing)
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
        reviews = zip(reviews_in(batch), batch["parent_asin"].to_pylist(), strict=True)
        kept = [post for post, parent in reviews if not self._removed.has_product(parent)]
        return self._add_posts(kept) + Counter(removed=len(batch) - len(kept))

    def _add_answers(self, batch: pa.Table) -> Counter[str]:
        self._know(rows_of(batch, "asin", "asin"))
        self._add_posts(post for post in dict.fromkeys(questions_in(batch)) if post.user_id)
        batch = batch.filter(pc.not_equal(batch["question"], ""))
        return self._add_posts(answers_in(batch), batch["asker_id"].to_pylist())

    def _add_posts(self, posts: Iterable[Fact], askers: Iterable[str] = ()) -> Counter[str]:
        given = [(post, asker) for post, asker in zip_longest(posts, askers) if post.text]
        kept = [
            (*post[:-1], asker, post.wording)
            for post, asker in given
            if not (self._removed and self._removed.has_post(post, asker))
        ]
        written = self._store.executemany(_ADD_POST, kept).rowcount if kept else 0
        return Counter(
            written=written, unchanged=len(kept) - written, removed=len(given) - len(kept)
        )

    def _know(self, products: Iterable[tuple[Any, ...]]) -> None:
        """Each is an asin and its parent."""
        rows = [
            (asin, parent, searched_words(asin, ""))
            for asin, parent in dict.fromkeys(products)
            if not (self._removed.has_product(asin) or self._removed.has_product(parent))
        ]
        self._store.executemany(_ADD_PRODUCT, rows)

    def _count(self, rows: str) -> int:
        return self._store.execute(f"SELECT count(*) FROM {rows}").fetchone()[0]


def _batches(table: Path) -> Iterator[pa.Table]:
    for rows in map(with_dates, row_groups(table)):
        yield from (rows.slice(start, BATCH_ROWS) for start in range(0, len(rows), BATCH_ROWS))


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
