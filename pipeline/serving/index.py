"""Looking things up in the file that `indexing` writes."""

from pathlib import Path
from typing import Any

from pipeline.errors import PageqaError
from pipeline.post_sources import Source
from pipeline.serving.catalogue import unknown_product
from pipeline.serving.database import ReadOnlyDatabase
from pipeline.serving.indexing import INDEX_VERSION
from pipeline.serving.messages import Post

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
    def __init__(self, path: Path) -> None:
        self._select = ReadOnlyDatabase(path).select
        self._version = self._select("PRAGMA user_version")[0][0]
        if self._version > INDEX_VERSION:
            raise PageqaError(f"{path} needs a newer pageqa")

    def parent_of(self, asin: str) -> str:
        if found := self._select("SELECT parent FROM products WHERE asin = ?", asin):
            return found[0][0]
        if not self._select("SELECT asin FROM products LIMIT 1"):
            raise PageqaError("this data has no product ids. Give the facts directly.")
        raise unknown_product(asin)

    def product_posts(self, parent: str) -> list[Post]:
        source = "source" if self._version > 1 else f"'{Source.UNKNOWN}'"
        query = f"SELECT text, {source} FROM posts WHERE product = ? ORDER BY rowid"
        return [Post(*row) for row in self._select(query, parent)]

    def user_posts(self, user: str) -> list[Post]:
        rows = self._select("SELECT text FROM posts WHERE user = ? ORDER BY rowid", user)
        return [Post(text) for (text,) in rows]

    def product_revision(self, parent: str) -> None:
        """The file never changes."""

    def user_revision(self, user: str) -> None:
        """Likewise."""

    def listing(self, what: str, search: str, limit: int) -> list[dict[str, Any]]:
        names = SHOWN[what]
        searched = " || ' ' || ".join(f"coalesce({name}, '')" for name in names if name != "posts")
        query = f"""
            SELECT {", ".join(names)} FROM ({LISTINGS[what]})
            WHERE instr(lower({searched}), lower(?)) ORDER BY posts DESC, 1 LIMIT ?"""
        rows = self._select(query, search, limit or -1)
        return [dict(zip(names, row, strict=True)) for row in rows]
