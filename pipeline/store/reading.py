"""Looking things up in a store. Each query sees the last update that was finished."""

import json
from collections.abc import Hashable
from pathlib import Path
from typing import Any, NamedTuple

from pipeline.errors import NoEvidenceError, PageqaError, UnknownProductError, require_known_version
from pipeline.facts import QUESTION, Fact, Source
from pipeline.io.sqlite import Prepare, ReadOnlyDatabase
from pipeline.layout import STORE_MODELS, STORE_POSTS
from pipeline.store.schema import (
    AS_FACT,
    AS_HISTORY,
    FIRST_WITH_SEARCH,
    STORE_VERSION,
    TEST_QUESTIONS,
)
from pipeline.text.words import words_of

MAX_SEARCH_WORDS = 20
_FACT = "text, source, id, nullif(user, ''), date, rating, url, product, coalesce(question, '')"
_TITLE = "coalesce(title, (SELECT title FROM products WHERE asin = own.parent))"


class Product(NamedTuple):
    parent: str  # Under which its variants' posts are gathered.
    title: str | None


def is_store(folder: Path) -> bool:
    return (folder / STORE_POSTS).is_file()


class Store:
    """A shop's, or a snapshot of a project's posts."""

    def __init__(self, folder: Path, name: str = STORE_POSTS, migrate: Prepare = None) -> None:
        if not (folder / name).is_file():
            raise PageqaError(f"{folder} is not a store. `pageqa index` makes one.")
        self.folder = folder
        self._select = ReadOnlyDatabase(folder / name, migrate).select
        version = self._select("PRAGMA user_version")[0][0]
        if not version:
            raise PageqaError(f"{folder} is empty, as `pageqa index` has not finished on it")
        require_known_version(version, STORE_VERSION, folder)
        self._has_orders = version >= FIRST_WITH_SEARCH
        self._test_questions = self._setting(TEST_QUESTIONS)
        only_as = "NULL" if self._test_questions is None else "only_as"  # Only a snapshot has it.
        self._of_product = f"""product IN (SELECT asin FROM products WHERE parent = ?)
            AND source != '{QUESTION}' AND {only_as} IS NOT '{AS_HISTORY}'"""
        # The first part lets SQLite use its index.
        self._is_history = f"user != '' AND {only_as} IS NOT '{AS_FACT}'"

    def settings(self) -> dict[str, Any]:
        """The params that its owner has set."""
        return self._setting("params") or {}

    def attached_export(self) -> Path | None:
        name = self._setting("model")
        return self.folder / STORE_MODELS / name if name else None

    def product(self, asin: str) -> Product:
        query = f"SELECT parent, {_TITLE} FROM products AS own WHERE asin = ?"
        if found := self._select(query, asin):
            return Product(*found[0])
        if self._test_questions == []:
            raise NoEvidenceError("this data has no product ids. Give the facts directly.")
        raise UnknownProductError(
            f"unknown product {asin!r:.60}. `pageqa list products` shows some."
        )

    def product_posts(self, parent: str) -> list[Fact]:
        return [post.as_citable() for post in self._posts(self._of_product, parent)]

    def user_posts(self, user: str) -> list[Fact]:
        posts = self._posts(f"user = ? AND {self._is_history}", user)
        return [post.as_history() for post in posts]

    def product_revision(self, parent: str) -> Hashable:
        """A value that changes whenever the posts do."""
        return self._revision(self._of_product, parent)

    def user_revision(self, user: str) -> Hashable:
        return self._revision(f"user = ? AND {self._is_history}", user)

    def past_answers(self) -> list[tuple[str, str, str]]:
        """Each one's parent product, question and text."""
        return self._select(
            "SELECT parent, question, text FROM products CROSS JOIN posts ON product = asin "
            f"WHERE source = '{Source.ANSWER}' ORDER BY row"
        )

    def counts(self) -> dict[str, int]:
        by_source = dict(self._select("SELECT source, count(*) FROM posts GROUP BY source"))
        return {
            "products": self._select("SELECT count(*) FROM products")[0][0],
            "reviews": by_source.get(Source.REVIEW, 0),
            "answers": by_source.get(Source.ANSWER, 0),
        }

    def listing(self, what: str, search: str, limit: int) -> list[dict[str, Any]]:
        """Those with the most to draw on come first."""
        wanted = [search]
        if what == "products":
            wanted = words_of(search)[:MAX_SEARCH_WORDS] or wanted
            names = ["asin", "posts", "title"]
            query = f"""
                SELECT asin, (
                    SELECT count(*) FROM posts WHERE {self._of_product.replace("?", "own.parent")}
                ) AS posts, coalesce({_TITLE}, '')
                FROM products AS own WHERE {" AND ".join(["instr(words, ?)"] * len(wanted))}
                ORDER BY posts DESC, asin"""
        elif what == "users":
            names = ["user", "posts"]
            buyers = "UNION ALL SELECT user, 0 FROM orders" if self._has_orders else ""
            query = f"""
                SELECT user, sum(is_post) AS posts
                FROM (SELECT user, 1 AS is_post FROM posts WHERE {self._is_history} {buyers})
                WHERE instr(lower(user), lower(?)) GROUP BY user ORDER BY posts DESC, user"""
        elif self._test_questions is None:
            names = ["asin", "question"]
            query = f"""
                SELECT product, question FROM posts
                WHERE source = '{Source.ANSWER}'
                AND instr(lower(product || ' ' || question), lower(?))
                GROUP BY product, question ORDER BY count(*) DESC, product, question"""
        else:
            texts = ((" ".join(filter(None, each.values())), each) for each in self._test_questions)
            return [each for text, each in texts if search.lower() in text.lower()][: limit or None]
        rows = self._select(f"{query} LIMIT ?", *wanted, limit or -1)
        return [dict(zip(names, row, strict=True)) for row in rows]

    def _posts(self, condition: str, owner: str) -> list[Fact]:
        rows = self._select(f"SELECT {_FACT} FROM posts WHERE {condition} ORDER BY row", owner)
        return [Fact(*row) for row in rows]

    def _revision(self, condition: str, owner: str) -> Hashable:
        return self._select(f"SELECT count(*), max(row) FROM posts WHERE {condition}", owner)[0]

    def _setting(self, name: str) -> Any:
        found = self._select("SELECT value FROM settings WHERE name = ?", name)
        return json.loads(found[0][0]) if found else None
