"""Looking things up in the file that `indexing` writes."""

import os
import sqlite3
from pathlib import Path
from typing import Any

from pipeline.errors import PageqaError
from pipeline.post_sources import Source
from pipeline.serving.indexing import INDEX_VERSION
from pipeline.serving.messages import Citation

# Those with the most to draw on come first.
LISTINGS = {
    "products": """
        SELECT asin, (SELECT count(*) FROM posts WHERE product = own.parent) AS posts,
            coalesce(title, (SELECT title FROM products WHERE asin = own.parent), '') AS title
        FROM products AS own""",
    "users": "SELECT user, count(*) AS posts FROM posts WHERE user IS NOT NULL GROUP BY user",
    "questions": """
        SELECT *, (SELECT count(*) FROM posts WHERE user = questions.user) AS posts
        FROM questions""",
}
SHOWN = {
    "products": ("asin", "posts", "title"),
    "users": ("user", "posts"),
    "questions": ("example_id", "asin", "user", "question"),
}


class Index:
    """For one thread at a time."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._uri = f"{path.resolve().as_uri()}?mode=ro"
        self._connections: dict[int, sqlite3.Connection] = {}  # By process: none may cross a fork.
        self._version = self._select("PRAGMA user_version")[0][0]
        if self._version > INDEX_VERSION:
            raise PageqaError(f"{path} needs a newer pageqa")

    def parent_of(self, asin: str) -> str:
        if found := self._select("SELECT parent FROM products WHERE asin = ?", asin):
            return found[0][0]
        if not self._select("SELECT asin FROM products LIMIT 1"):
            raise PageqaError("this data has no product ids. Give the facts directly.")
        raise PageqaError(f"unknown product {asin!r:.60}. `pageqa list products` shows some.")

    def product_posts(self, parent: str) -> list[Citation]:
        source = "source" if self._version > 1 else f"'{Source.UNKNOWN}'"
        query = f"SELECT text, {source} FROM posts WHERE product = ? ORDER BY rowid"
        return [Citation(*row) for row in self._select(query, parent)]

    def user_posts(self, user: str) -> list[Citation]:
        rows = self._select("SELECT text FROM posts WHERE user = ? ORDER BY rowid", user)
        return [Citation(text) for (text,) in rows]

    def listing(self, what: str, search: str, limit: int) -> list[dict[str, Any]]:
        names = SHOWN[what]
        searched = " || ' ' || ".join(f"coalesce({name}, '')" for name in names if name != "posts")
        query = f"""
            SELECT {", ".join(names)} FROM ({LISTINGS[what]})
            WHERE instr(lower({searched}), lower(?)) ORDER BY posts DESC, 1 LIMIT ?"""
        rows = self._select(query, search, limit or -1)
        return [dict(zip(names, row, strict=True)) for row in rows]

    def _select(self, query: str, *values: object) -> list[Any]:
        try:
            process = os.getpid()
            if process not in self._connections:
                self._connections[process] = sqlite3.connect(
                    self._uri, uri=True, check_same_thread=False
                )
            return self._connections[process].execute(query, values).fetchall()
        except sqlite3.DatabaseError as error:
            raise PageqaError(f"{self._path} is damaged: {error}") from error
