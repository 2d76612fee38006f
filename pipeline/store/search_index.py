"""Keeping a store's word index in step with its posts, within the transaction that changes them."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

from pipeline.facts import Source
from pipeline.search.text.terms import Field
from pipeline.search.text.writing import Text, write_words
from pipeline.store.search_arrays import write_arrays

# An answer gives only its question, as its own text often names what a product is not.
FIELDS = {
    Source.TITLE: Field.TITLE,
    Source.DESCRIPTION: Field.DESCRIPTION,
    Source.FEATURE: Field.DESCRIPTION,
    Source.REVIEW: Field.REVIEW,
    Source.ANSWER: Field.QUESTION,
    Field.BRAND: Field.BRAND,
    Field.CATEGORY: Field.CATEGORY,
}
POST_TEXT = f"iif({{0}}source = '{Source.ANSWER}', {{0}}question, {{0}}text)"
_WATCH = (
    "CREATE TEMP TABLE changes (product TEXT, source TEXT, text TEXT, sign INTEGER)",
    f"""CREATE TEMP TRIGGER post_gone AFTER DELETE ON posts WHEN old.row <= {{last_row}} BEGIN
        INSERT INTO changes VALUES (old.product, old.source, {POST_TEXT.format("old.")}, -1);
    END""",
    f"""CREATE TEMP TRIGGER relisted AFTER UPDATE ON listings BEGIN
        INSERT INTO changes VALUES
            (old.asin, '{Field.BRAND}', old.brand, -1), (new.asin, '{Field.BRAND}', new.brand, 1),
            (old.asin, '{Field.CATEGORY}', old.category, -1),
            (new.asin, '{Field.CATEGORY}', new.category, 1);
    END""",
)
_GONE = "asin NOT IN (SELECT asin FROM products)"


@contextmanager
def indexing_changes(store: sqlite3.Connection, is_new: bool) -> Iterator[None]:
    """If the index `is_new`, the texts that are already there go in too."""
    (last_row,) = store.execute("SELECT coalesce(max(row), 0) FROM posts").fetchone()
    last_row = 0 if is_new else last_row
    for statement in _WATCH:
        store.execute(statement.format(last_row=last_row))
    for column in (Field.BRAND, Field.CATEGORY) if is_new else ():
        store.execute(f"INSERT INTO changes SELECT asin, '{column}', {column}, 1 FROM listings")
    yield
    store.execute(
        "INSERT INTO listings (asin) SELECT asin FROM products EXCEPT SELECT asin FROM listings"
    )
    store.execute(f"UPDATE listings SET brand = NULL, category = NULL WHERE {_GONE}")
    (last_number,) = store.execute("SELECT coalesce(max(number), 0) FROM listings").fetchone()
    write_words(store, _changed_texts(store, last_row), last_number + 1)
    store.execute(f"DELETE FROM listings WHERE {_GONE}")
    write_arrays(store)


def _changed_texts(store: sqlite3.Connection, last_row: int) -> Iterator[Text]:
    changes = store.execute(
        f"""SELECT number, source, text, sign FROM (
            SELECT * FROM changes
            UNION ALL SELECT product, source, {POST_TEXT.format("")}, 1 FROM posts WHERE row > ?
        ) CROSS JOIN listings ON asin = product""",
        [last_row],
    )
    for number, source, text, sign in changes:
        if text and source in FIELDS:
            yield Text(number, FIELDS[source], text, sign)
