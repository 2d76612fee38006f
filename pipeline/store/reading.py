"""Looking things up in a store. Each query sees the last update that was finished."""

import json
from collections.abc import Hashable
from pathlib import Path
from typing import Any

from pipeline.errors import PageqaError
from pipeline.layout import STORE_MODELS, STORE_POSTS
from pipeline.post_sources import Source
from pipeline.serving.catalogue import unknown_product
from pipeline.serving.database import ReadOnlyDatabase
from pipeline.serving.messages import Post
from pipeline.store.schema import FIRST_WITH_SEARCH, QUESTION, auto_id, require_known_version
from pipeline.words import words_of

MAX_SEARCH_WORDS = 20
_POST = "text, source, id, date, rating, url, question, wording"
_OF_PRODUCT = f"product IN (SELECT asin FROM products WHERE parent = ?) AND source != '{QUESTION}'"
_OF_USER = "user = ? AND user != ''"  # The second part lets SQLite use its index.


def is_store(folder: Path) -> bool:
    return (folder / STORE_POSTS).is_file()


class Store:
    def __init__(self, folder: Path) -> None:
        if not is_store(folder):
            raise PageqaError(f"{folder} is not a store. `pageqa index` makes one.")
        self.folder = folder
        self._select = ReadOnlyDatabase(folder / STORE_POSTS).select
        version = self._select("PRAGMA user_version")[0][0]
        if not version:
            raise PageqaError(f"{folder} is empty, as `pageqa index` has not finished on it")
        require_known_version(version, folder)
        self._has_orders = version >= FIRST_WITH_SEARCH

    def settings(self) -> dict[str, Any]:
        """The params that its owner has set."""
        return self._setting("params") or {}

    def attached_export(self) -> Path | None:
        name = self._setting("model")
        return self.folder / STORE_MODELS / name if name else None

    def parent_of(self, asin: str) -> str:
        if found := self._select("SELECT parent FROM products WHERE asin = ?", asin):
            return found[0][0]
        raise unknown_product(asin)

    def product_posts(self, parent: str) -> list[Post]:
        return self._posts(_OF_PRODUCT, parent)

    def user_posts(self, user: str) -> list[Post]:
        return [Post(post.text) for post in self._posts(_OF_USER, user)]

    def product_revision(self, parent: str) -> Hashable:
        return self._select(f"SELECT count(*), max(row) FROM posts WHERE {_OF_PRODUCT}", parent)[0]

    def user_revision(self, user: str) -> Hashable:
        return self._select(f"SELECT count(*), max(row) FROM posts WHERE {_OF_USER}", user)[0]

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
                    SELECT count(*) FROM posts WHERE {_OF_PRODUCT.replace("?", "own.parent")}
                ) AS posts,
                coalesce(title, (SELECT title FROM products WHERE asin = own.parent), '')
                FROM products AS own WHERE {" AND ".join(["instr(words, ?)"] * len(wanted))}
                ORDER BY posts DESC, asin"""
        elif what == "users":
            names = ["user", "posts"]
            buyers = "UNION ALL SELECT user, 0 FROM orders" if self._has_orders else ""
            query = f"""
                SELECT user, sum(is_post) AS posts
                FROM (SELECT user, 1 AS is_post FROM posts {buyers})
                WHERE user != '' AND instr(lower(user), lower(?))
                GROUP BY user ORDER BY posts DESC, user"""
        else:
            names = ["asin", "question"]
            query = f"""
                SELECT product, question FROM posts
                WHERE source = '{Source.ANSWER}'
                AND instr(lower(product || ' ' || question), lower(?))
                GROUP BY product, question ORDER BY count(*) DESC, product, question"""
        rows = self._select(f"{query} LIMIT ?", *wanted, limit or -1)
        return [dict(zip(names, row, strict=True)) for row in rows]

    def _posts(self, condition: str, owner: str) -> list[Post]:
        posts = []
        query = f"SELECT {_POST} FROM posts WHERE {condition} ORDER BY row"
        for text, source, id, *details, wording in self._select(query, owner):
            if id is None and source in (Source.REVIEW, Source.ANSWER):
                id = auto_id(wording)
            posts.append(Post(text, source, id, *details))
        return posts

    def _setting(self, name: str) -> Any:
        found = self._select("SELECT value FROM settings WHERE name = ?", name)
        return json.loads(found[0][0]) if found else None
