"""Looking things up in a store. Each query sees the last update that was finished."""

import json
import sqlite3
from collections.abc import Hashable
from functools import partial
from itertools import filterfalse, islice
from pathlib import Path
from typing import Any, NamedTuple

from pipeline.errors import NoEvidenceError, PageqaError, UnknownProductError, require_known_version
from pipeline.facts import QUESTION, Fact, Source
from pipeline.io.sqlite import Prepare, ReadOnlyDatabase, UnreadableError
from pipeline.layout import STORE_MODELS, STORE_POSTS
from pipeline.store.ids import product_key, stored_user
from pipeline.store.posts import COLUMNS, EARLIER_COLUMNS, Post, of_earlier_format
from pipeline.store.schema import (
    AS_FACT,
    AS_HISTORY,
    FIRST_MASKED,
    FIRST_WITH_FAQ,
    FIRST_WITH_SEARCH,
    STORE_VERSION,
    TEST_QUESTIONS,
    is_shown,
)
from pipeline.text.masking import masked
from pipeline.text.words import words_of

MAX_SEARCH_WORDS = 20
OLDEST_SQLITE = (3, 32)
_TITLE = "coalesce(title, (SELECT title FROM products WHERE asin = own.parent))"


class Product(NamedTuple):
    parent: str  # Under which its variants' posts are gathered.
    title: str | None


class FaqEntry(NamedTuple):
    question: str
    answer: str  # It may be empty if the entry `declines`.
    declines: bool = False
    asin: str | None = None  # None if it is for all products.
    variant: str | None = None  # The name of the one that it was written for.

    @property
    def fact(self) -> Fact:
        question, answer, _, asin, variant = self
        return Fact(answer, Source.SHOP.value, asin=asin, question=question, variant=variant)


def is_store(folder: Path) -> bool:
    return (folder / STORE_POSTS).is_file()


def require_whole_file(path: Path) -> None:
    """SQLite takes a file of no bytes for a new database."""
    if sqlite3.sqlite_version_info < OLDEST_SQLITE:
        raise PageqaError(
            f"a store needs SQLite 3.32 or later, and Python has {sqlite3.sqlite_version}"
        )
    if path.is_file() and not path.stat().st_size:
        raise UnreadableError(f"{path} is damaged: it has no bytes. Restore it from a backup.")


def _holds(phrases: tuple[str, ...], text: str) -> bool:
    words = f" {' '.join(words_of(text))} " if phrases else ""
    return any(phrase in words for phrase in phrases)


class Store:
    """A shop's, or a snapshot of a project's posts."""

    def __init__(self, folder: Path, name: str = STORE_POSTS, migrate: Prepare = None) -> None:
        if not (folder / name).is_file():
            raise PageqaError(f"{folder} is not a store. `pageqa index` makes one.")
        require_whole_file(folder / name)
        self.folder, self._database = folder, ReadOnlyDatabase(folder / name, migrate)
        self._select = self._database.select
        self.require_readable()
        self._test_questions = self._setting(TEST_QUESTIONS)
        only_as = "NULL" if self._test_questions is None else "only_as"  # Only a snapshot has it.
        self._of_product = f"""product IN (SELECT asin FROM products WHERE parent = ?)
            AND source != '{QUESTION}' AND {only_as} IS NOT '{AS_HISTORY}'"""
        # The first part lets SQLite use its index.
        self._is_history = f"user != '' AND {only_as} IS NOT '{AS_FACT}'"
        self._of_user = f"user IN (?, ?) AND {self._is_history}"

    def require_readable(self) -> int:
        """Return its format, which an update may change under a running server."""
        version = self._select("PRAGMA user_version")[0][0]
        if not version:
            raise UnreadableError(
                f"{self.folder} is empty, as `pageqa index` has not finished on it"
            )
        require_known_version(version, STORE_VERSION, self.folder)
        return version

    def settings(self) -> dict[str, Any]:
        """The params that its owner has set."""
        return self._setting("params") or {}

    def attached_export(self) -> Path | None:
        name = self._setting("model")
        return self.folder / STORE_MODELS / name if name else None

    def removals(self) -> list[tuple[int, int]]:
        return self._select("SELECT digest, request FROM removed")

    def product(self, asin: str) -> Product:
        """By its id or, where that is certain, by another spelling of it or a SKU."""
        version = self.require_readable()
        query = f"SELECT DISTINCT parent, {_TITLE} FROM products AS own WHERE {is_shown(version)}"
        found = self._select(f"{query} AND asin = ?", asin)
        if not found and version >= FIRST_MASKED:
            keyed = "SELECT asin FROM product_keys WHERE key = ?1"
            query += (
                f" AND asin IN ({keyed}) AND NOT EXISTS (SELECT 1 FROM products WHERE asin = ?2)"
            )
            found = self._select(query, product_key(asin), asin)
        if len(found) == 1:
            return Product(*found[0])
        if self._test_questions == []:
            raise NoEvidenceError("this data has no product ids. Give the facts directly.")
        raise UnknownProductError(
            f"unknown product {asin!r:.60}. `pageqa list products` shows some."
        )

    def product_posts(self, parent: str) -> list[Fact]:
        return self._facts(self._of_product, parent)

    def user_posts(self, user: str) -> list[Fact]:
        unseen = f"SELECT 1 FROM products AS own WHERE asin = product AND NOT ({self._is_shown})"
        facts = self._facts(f"{self._of_user} AND NOT EXISTS ({unseen})", user, stored_user(user))
        return [fact.as_history() for fact in facts if fact.source != Source.SHOP]

    def user_products(self, user: str) -> list[tuple[str, str]]:
        """The parent and the title of each that they ordered or reviewed."""
        names, theirs = [user, stored_user(user)], "SELECT product FROM"
        theirs += f" posts WHERE {self._of_user} AND source = '{Source.REVIEW}'"
        if self.require_readable() >= FIRST_WITH_SEARCH:
            theirs += " UNION SELECT product FROM orders WHERE user IN (?, ?)"
            names *= 2
        return self._select(
            f"""SELECT parent, min({_TITLE}) FROM products AS own
            WHERE asin IN ({theirs}) AND {self._is_shown} AND {_TITLE} > ''
            GROUP BY parent ORDER BY parent""",
            *names,
        )

    def product_questions(self, parent: str, limit: int) -> list[str]:
        """Those with the most answers come first."""
        rows = self._select(
            f"""SELECT question FROM posts
            WHERE {self._of_product} AND source = '{Source.ANSWER}' AND question > ''
            GROUP BY question ORDER BY count(*) DESC, min(row)""",
            parent,
        )
        questions = (masked(question) for (question,) in rows)
        return list(islice(filterfalse(partial(_holds, self._banned()), questions), limit))

    def faq(self, parent: str, asin: str | None = None) -> list[FaqEntry]:
        """Those of the variant `asin`, then its parent's, its siblings', and those for all."""
        if self.require_readable() < FIRST_WITH_FAQ:
            return []
        rows = self._select(
            f"""SELECT question, answer, declines, nullif(product, ''), coalesce(
                (SELECT variant FROM product_keys WHERE (key, asin) = (sku, product)),
                (SELECT variant FROM products WHERE asin = product)
            ) FROM faq WHERE product IN (
                SELECT asin FROM products AS own WHERE parent = ?1 AND {self._is_shown}
                UNION ALL SELECT ''
            ) ORDER BY product = '', sku != ?2,
                sku != '', product NOT IN (SELECT asin FROM product_keys WHERE key = ?2),
                product != ?1, rowid""",
            parent,
            product_key(asin or parent),
        )
        entries = (FaqEntry(*row)._replace(declines=bool(row[2])) for row in rows)
        banned = self._banned()
        return [each for each in entries if each.declines or not _holds(banned, each.answer)]

    def product_revision(self, parent: str) -> Hashable:
        """A value that changes whenever the posts do."""
        return self._revision(self._of_product, parent)

    def user_revision(self, user: str) -> Hashable:
        return self._revision(self._of_user, user, stored_user(user))

    def past_answers(self) -> list[tuple[str, str, str]]:
        """Each one's parent product, question and text."""
        rows = self._select(
            f"""SELECT parent, question, text FROM products AS own CROSS JOIN posts
            ON product = asin WHERE source = '{Source.ANSWER}' AND {self._is_shown} ORDER BY row"""
        )
        return [(parent, masked(question), masked(text)) for parent, question, text in rows]

    def counts(self) -> dict[str, int]:
        shown = f"FROM products AS own WHERE {self._is_shown}"
        by_source = dict(
            self._select(
                f"""SELECT source, count(*) FROM posts
                WHERE product IN (SELECT asin {shown}) GROUP BY source"""
            )
        )
        has_faq = self.require_readable() >= FIRST_WITH_FAQ
        entries = self._select("SELECT count(*) FROM faq")[0][0] if has_faq else 0
        return {
            "products": self._select(f"SELECT count(*) {shown}")[0][0],
            "reviews": by_source.get(Source.REVIEW, 0),
            "answers": by_source.get(Source.ANSWER, 0),
        } | ({"faq": entries} if entries else {})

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
                AND {self._is_shown}
                ORDER BY posts DESC, asin"""
        elif what == "users":
            names = ["user", "posts"]
            has_orders = self.require_readable() >= FIRST_WITH_SEARCH
            buyers = "UNION ALL SELECT user, 0 FROM orders" if has_orders else ""
            query = f"""
                SELECT user, sum(is_post) AS posts
                FROM (SELECT user, 1 AS is_post FROM posts WHERE {self._is_history} {buyers})
                WHERE instr(lower(user), lower(?)) GROUP BY user ORDER BY posts DESC, user"""
        elif self._test_questions is None:
            names = ["asin", "question"]
            query = f"""
                SELECT product, question FROM posts
                WHERE source = '{Source.ANSWER}'
                AND product IN (SELECT asin FROM products AS own WHERE {self._is_shown})
                AND instr(lower(product || ' ' || question), lower(?))
                GROUP BY product, question ORDER BY count(*) DESC, product, question"""
        else:
            texts = ((" ".join(filter(None, each.values())), each) for each in self._test_questions)
            return [each for text, each in texts if search.lower() in text.lower()][: limit or None]
        rows = self._select(f"{query} LIMIT ?", *wanted, limit or -1)
        return [dict(zip(names, row, strict=True)) for row in rows]

    @property
    def _is_shown(self) -> str:
        return is_shown(self.require_readable())

    def _banned(self) -> tuple[str, ...]:
        phrases = (
            words_of(str(each))
            for each in self.settings().get("shop", {}).get("banned_words") or []
        )
        return tuple(f" {' '.join(words)} " for words in phrases if words)

    def _facts(self, condition: str, *owner: str) -> list[Fact]:
        is_masked = self.require_readable() >= FIRST_MASKED
        columns, read = (COLUMNS, Post._make) if is_masked else (EARLIER_COLUMNS, of_earlier_format)
        rows = self._select(f"SELECT {columns} FROM posts WHERE {condition} ORDER BY row", *owner)
        facts = [fact for row in rows for fact in read(row).facts()]
        banned = self._banned()
        return [fact for fact in facts if not _holds(banned, fact.in_full)]

    def _revision(self, condition: str, *owner: str) -> Hashable:
        (rows,) = self._select(f"SELECT count(*), max(row) FROM posts WHERE {condition}", *owner)
        return rows, self.require_readable(), self._database.opened, self._banned()

    def _setting(self, name: str) -> Any:
        found = self._select("SELECT value FROM settings WHERE name = ?", name)
        return json.loads(found[0][0]) if found else None
