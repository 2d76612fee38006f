"""Every product's and user's posts in one SQLite file, so that a question reads only its own."""

import hashlib
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import closing
from itertools import chain
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq
from filelock import FileLock

from pipeline.corpus.sources import CORPUS_KINDS, POST_KINDS
from pipeline.dataset.leaks import Post
from pipeline.dataset.shards import PRODUCT, USER
from pipeline.errors import PageqaError
from pipeline.files import remove, staged
from pipeline.layout import Paths
from pipeline.post_sources import Source, listing_texts
from pipeline.progress import progress
from pipeline.rows import rows_of

INDEX_VERSION = 2  # It adds the posts' `source`.
SCHEMA = f"""
    PRAGMA user_version = {INDEX_VERSION};
    PRAGMA journal_mode = OFF;
    PRAGMA synchronous = OFF;
    CREATE TABLE posts (product TEXT, user TEXT, source TEXT, text TEXT);
    CREATE TABLE products (asin TEXT PRIMARY KEY, parent TEXT, title TEXT) WITHOUT ROWID;
    CREATE TABLE questions (example_id TEXT, asin TEXT, user TEXT, question TEXT);
"""
INDEXES = """
    CREATE INDEX by_product ON posts (product) WHERE product IS NOT NULL;
    CREATE INDEX by_user ON posts (user) WHERE user IS NOT NULL;
"""
Row = tuple[Any, ...]


def index_inputs(paths: Paths) -> list[Path]:
    return [
        *map(paths.ingested, CORPUS_KINDS),
        *map(paths.further, POST_KINDS),
        paths.selected,
        paths.posts,
    ]


def current_index(paths: Paths, with_answers: bool) -> Path:
    """Built on first use, and named after its inputs so that an outdated one is never read."""
    inputs = index_inputs(paths)
    stamps = [(path.stat().st_size, path.stat().st_mtime_ns) for path in inputs]
    name = hashlib.sha256(repr([INDEX_VERSION, with_answers, stamps]).encode()).hexdigest()[:16]
    path = paths.index_folder / f"{name}.sqlite"
    if path.exists():
        return path
    path.parent.mkdir(exist_ok=True)
    lock = path.with_name("lock")
    with FileLock(lock):  # Several processes may start at once.
        if not path.exists():
            print(f"Indexing the posts of {paths.category}, once.", file=sys.stderr)
            for outdated_or_unfinished in set(path.parent.iterdir()) - {lock}:
                remove(outdated_or_unfinished)
            with staged(path) as draft:
                write_index(inputs, with_answers, draft)
    return path


def write_index(inputs: list[Path], with_answers: bool, destination: Path) -> None:
    try:
        with closing(sqlite3.connect(destination)) as index:
            index.executescript(SCHEMA)
            if "asin" in pq.read_schema(inputs[0]).names:  # Line-aligned data has no ids.
                _fill(index, inputs, with_answers)
            index.executescript(INDEXES)
    except sqlite3.OperationalError as error:
        raise PageqaError(f"cannot write {destination}: {error}") from error


def _fill(index: sqlite3.Connection, inputs: list[Path], with_answers: bool) -> None:
    """The examples' products and users get only the posts that passed the leak guards.

    A test question thus finds the same evidence here as in the pipeline.
    """
    qa, reviews, meta, further_qa, further_reviews, examples, posts = inputs
    products = {product for (product,) in _rows(examples, "parent_asin")}
    users = {user for (user,) in _rows(examples, "user_id")}
    unscreened = (
        (None if product in products else product, None if user in users else user, *post)
        for product, user, *post in chain(
            _all_posts(qa, reviews, meta, with_answers), _further_posts(further_qa, further_reviews)
        )
    )
    for rows in (_screened_posts(posts), unscreened):
        wanted = (
            (product, user, source, text)
            for product, user, source, text in rows
            if text and (product or user)
        )
        index.executemany(
            "INSERT INTO posts VALUES (?, ?, ?, ?)", progress("index", 0, "post", iterable=wanted)
        )
    add = "INSERT OR IGNORE INTO products VALUES (?, ?, NULL)"
    index.executemany(add, _rows(examples, "asin", "parent_asin"))
    index.executemany(add, _rows(reviews, "asin", "parent_asin"))
    for path, column in [(reviews, "parent_asin"), (meta, "asin"), (qa, "asin")]:
        index.executemany(add, _rows(path, column, column))
    index.executemany(
        "UPDATE products SET title = ? WHERE asin = ? AND title IS NULL",
        _rows(meta, "title", "asin"),
    )
    asked = _rows(examples, "split", "example_id", "asin", "user_id", "question")
    index.executemany(
        "INSERT INTO questions VALUES (?, ?, ?, ?)", (row[1:] for row in asked if row[0] == "test")
    )
    index.commit()


def _screened_posts(posts: Path) -> Iterator[Row]:
    for owner, *post in _rows(posts, "owner", "source", "text"):
        if owner.startswith(USER):
            yield None, owner.removeprefix(USER), *post
        else:
            yield owner.removeprefix(PRODUCT), None, *post


def _all_posts(qa: Path, reviews: Path, meta: Path, with_answers: bool) -> Iterator[Row]:
    """A product, a user, a source and a text, in the order that `select` gathers them."""
    for asin, *listing in _rows(meta, "asin", "title", "description", "features"):
        yield from ((asin, None, *post) for post in listing_texts(*listing))
    yield from _questions_and_answers(qa)
    if with_answers:
        parents: dict[str, str] = dict(_rows(reviews, "asin", "parent_asin"))
        for asin, question, answer in dict.fromkeys(_rows(qa, "asin", "question", "answer")):
            if question and answer:
                text = Post(answer, question=question).in_full()
                yield parents.get(asin, asin), None, Source.ANSWER, text
    for product, user, text in _rows(reviews, "parent_asin", "user_id", "text"):
        yield product, user, Source.REVIEW, text


def _further_posts(qa: Path, reviews: Path) -> Iterator[Row]:
    yield from _questions_and_answers(qa)
    yield from (
        (None, user, Source.REVIEW, text) for user, text in _rows(reviews, "user_id", "text")
    )


def _questions_and_answers(qa: Path) -> Iterator[Row]:
    for columns in [("asker_id", "question"), ("user_id", "answer")]:
        for user, text in dict.fromkeys(_rows(qa, *columns)):
            yield None, user, Source.ANSWER, text


def _rows(path: Path, *columns: str) -> Iterator[Row]:
    with pq.ParquetFile(path) as file:
        for group in range(file.num_row_groups):
            yield from rows_of(file.read_row_group(group, list(set(columns))), *columns)
