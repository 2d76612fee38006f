"""Taking posts, products and users out of a store, so that no later update brings them back."""

import sqlite3
from enum import StrEnum
from typing import NamedTuple

from pipeline.errors import PageqaError
from pipeline.facts import AUTO_ID, QUESTION, Fact, Source, auto_id, digest

DISTINCTIVE_CHARS = 50  # Two people may well write the same shorter text.


class Target(StrEnum):
    POST = "post"
    PRODUCT = "product"
    USER = "user"


class Removed:
    """What was removed is remembered only as digests."""

    def __init__(self, store: sqlite3.Connection) -> None:
        self._digests = {each for (each,) in store.execute("SELECT digest FROM removed")}

    def __bool__(self) -> bool:
        return bool(self._digests)

    def has_product(self, asin: str) -> bool:
        return bool(self) and digest(Target.PRODUCT, asin) in self._digests

    def has_user(self, user: str | None) -> bool:
        return bool(user) and digest(Target.USER, user) in self._digests

    def has_post(self, post: Fact, asker: str | None) -> bool:
        """Or its product, its author, or the user whose question it answers."""
        marks = {
            digest(Target.PRODUCT, post.asin),
            digest("wording", post.wording, post.user_id or ""),
        }
        if post.id is not None:
            marks.add(digest("id", post.asin, post.source, post.id))
        is_marked = not self._digests.isdisjoint(marks)
        return is_marked or self.has_user(post.user_id) or self.has_user(asker)


class Gone(NamedTuple):
    posts: int
    digests: list[int]  # Empty if the store had no such thing.
    orders: int = 0


def remove(store: sqlite3.Connection, target: Target, name: str) -> Gone:
    """To remove something again is no error."""
    removers = {Target.POST: _post, Target.PRODUCT: _product, Target.USER: _user}
    gone, request = removers[target](store, name), digest(target, name)
    earlier = store.execute("SELECT 1 FROM removed WHERE request = ?", [request]).fetchall()
    if not gone.digests and not earlier:
        raise PageqaError(f"the store has no {target} {name!r:.60}, so nothing was removed")
    rows = [(each, request) for each in gone.digests]
    store.executemany("INSERT OR IGNORE INTO removed VALUES (?, ?)", rows)
    return gone


def allow_again(store: sqlite3.Connection, target: Target, name: str) -> None:
    if not store.execute("DELETE FROM removed WHERE request = ?", [digest(target, name)]).rowcount:
        raise PageqaError(f"the {target} {name!r:.60} was never removed")


def _post(store: sqlite3.Connection, name: str) -> Gone:
    """`name` is a citation's id. Where that is not enough, it is `source/product/id`."""
    store.create_function("auto_id", 1, auto_id, deterministic=True)
    shown = "coalesce(id, auto_id(wording))" if name.startswith(AUTO_ID) else "id"
    found = store.execute(
        f"""SELECT row, question, product, source, id, wording, user, text FROM posts
        WHERE source IN ('{Source.REVIEW}', '{Source.ANSWER}')
        AND ? IN ({shown}, source || '/' || product || '/' || id) ORDER BY source, product""",
        [name],
    ).fetchall()
    if len({text for *_, text in found}) > 1:
        choices = [f"{source}/{product}/{id}" for _, _, product, source, id, *_ in found[:5]]
        raise PageqaError(
            f"{len(found):,} different posts have the id {name!r:.60}. Name one in full, "
            f"as in {', '.join(choices)}."
        )
    digests = []
    for row, question, product, *identity, _ in found:
        store.execute("DELETE FROM posts WHERE row = ?", [row])
        digests += _post_digests(product, *identity)
        if question:
            digests += _unanswered(store, product, question)
    return Gone(len(found), digests)


def _unanswered(store: sqlite3.Connection, product: str, question: str) -> list[int]:
    """A question goes with its last answer, as it has no id of its own to be removed by."""
    return _delete(
        store,
        f"""product = ?1 AND source = '{QUESTION}' AND text = ?2
        AND NOT EXISTS (SELECT 1 FROM posts WHERE product = ?1 AND question = ?2)""",
        [product, question],
    ).digests


def _product(store: sqlite3.Connection, asin: str) -> Gone:
    """With its variants."""
    family = "FROM products WHERE ? IN (asin, parent)"
    asins = [each for (each,) in store.execute(f"SELECT asin {family}", [asin])]
    posts = store.execute(f"DELETE FROM posts WHERE product IN (SELECT asin {family})", [asin])
    # Orders may name a product that the store has never listed.
    ordered = f"DELETE FROM orders WHERE product = ? OR product IN (SELECT asin {family})"
    orders = store.execute(ordered, [asin, asin]).rowcount
    store.execute(f"DELETE {family}", [asin])
    gone = [asin] if orders and not asins else asins
    return Gone(posts.rowcount, [digest(Target.PRODUCT, each) for each in gone], orders)


def _user(store: sqlite3.Connection, user: str) -> Gone:
    """With their orders, and the answers to their questions, which repeat those questions."""
    if not user:  # This stands for every unknown author.
        return Gone(0, [])
    # An earlier table may have had the same text under no user, or under another kind of id.
    posts, digests, _ = _delete(
        store,
        f"""?1 IN (user, asker) OR (
            id IS NULL AND (user = '' OR length(text) >= {DISTINCTIVE_CHARS})
            AND wording IN (SELECT wording FROM posts WHERE user = ?1 AND user != '')
        )""",
        [user],
    )
    orders = store.execute("DELETE FROM orders WHERE user = ?", [user]).rowcount
    return Gone(posts, [digest(Target.USER, user), *digests] if posts or orders else [], orders)


def _delete(store: sqlite3.Connection, condition: str, values: list[str]) -> Gone:
    query = f"DELETE FROM posts WHERE {condition} RETURNING product, source, id, wording, user"
    gone = store.execute(query, values).fetchall()
    return Gone(len(gone), [each for post in gone for each in _post_digests(*post)])


def _post_digests(product: str, source: str, id: str | None, wording: int, user: str) -> list[int]:
    """So that it stays out if its text or its id changes, or its author is blanked."""
    digests = [digest("wording", wording, author) for author in {user, ""}]
    return digests if id is None else [*digests, digest("id", product, source, id)]
