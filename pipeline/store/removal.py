"""Taking posts, products and users out of a store, so that no later update brings them back."""

import sqlite3
from enum import StrEnum
from itertools import chain
from typing import NamedTuple

from pipeline.corpus.cleaning import clean_text
from pipeline.errors import PageqaError
from pipeline.facts import AUTO_ID, LISTING, Source, digest
from pipeline.store.catalogue import listed_as
from pipeline.store.given import Given
from pipeline.store.ids import certain_key, product_key
from pipeline.store.posts import COLUMNS, Post, delete_posts, left_unanswered, select_posts


class Target(StrEnum):
    POST = "post"
    PRODUCT = "product"
    USER = "user"


class Removed:
    """What was removed is remembered only as digests."""

    def __init__(self, store: sqlite3.Connection) -> None:
        self._digests = {each for (each,) in store.execute("SELECT digest FROM removed")}
        self._respelt: set[tuple[Target, str]] = set()

    def __bool__(self) -> bool:
        return bool(self._digests)

    def has_product(self, asin: str) -> bool:
        return bool(self) and self._has(Target.PRODUCT, asin)

    def has_user(self, user: str | None) -> bool:
        return bool(self and user) and self._has(Target.USER, user or "")

    def keeps_out(self, given: Given, post: Post, is_stored: bool) -> bool:
        """A post that `is_stored` was not removed, even if another with its words was."""
        as_read, as_written = given.as_read, given.as_written
        if any(map(self.has_user, [as_read.user_id, given.asker, post.user, post.asker])):
            return True
        if is_stored or not self:
            return False
        if as_written:  # Formats 1 and 2 knew a post by its text on one line, and unmasked.
            as_read = as_read._replace(text=clean_text(as_written.decode(errors="surrogatepass")))
        earlier = [digest("wording", as_read.wording, as_read.user_id or "")]
        earlier += [digest("id", as_read.asin, post.source, post.id)] if post.id else []
        return self._has_any([*_marks(post, by_words=True, is_nameless=not post.user), *earlier])

    def finish(self, store: sqlite3.Connection) -> bool:
        """Remove the other spellings of what was met. Return whether there was any."""
        for target, name in self._respelt:
            key, request = _names(target, name)
            store.execute("INSERT OR IGNORE INTO removed VALUES (?, ?)", [key, request])
            remove(store, target, name)
        return bool(self._respelt)

    def _has(self, target: Target, name: str) -> bool:
        """Formats 1 and 2 hashed a name as typed, so its key is known only once it is met."""
        key, *as_typed = _names(target, name)
        if key not in self._digests and self._has_any(as_typed):
            self._digests.add(key)
            self._respelt.add((target, name))
        return key in self._digests

    def _has_any(self, digests: list[int]) -> bool:
        return not self._digests.isdisjoint(digests)


def _names(target: Target, name: str) -> list[int]:
    key = {Target.PRODUCT: product_key, Target.USER: certain_key}.get(target, str)(name)
    return [digest(target, each) for each in dict.fromkeys([key, name])]


def _marks(post: Post, by_words: bool, is_nameless: bool = True) -> list[int]:
    """So that it stays out when its product, id, author or text changes, or several do."""
    author, marks = certain_key(post.user), list[tuple[object, ...]]()
    marks += [("text by", post.gist, author)] if author else []
    if post.id:
        marks += [("id", post.product, post.source, post.id), ("text of id", post.gist, post.id)]
        marks += [("id by", post.source, post.id, author)] if author else []
    if by_words:
        marks += [("text", post.gist)] if post.is_distinctive else []
        marks += [("text on", post.gist, post.product, post.date)] if post.date else []
        places = filter(None, [post.product, post.date] if is_nameless else [])
        marks += [("text on", post.gist, each) for each in places]
    return [digest(*mark) for mark in marks]


class Gone(NamedTuple):
    posts: int
    digests: list[int]  # Empty if the store had no such thing.
    orders: int = 0


def remove(store: sqlite3.Connection, target: Target, name: str) -> Gone:
    """To remove something again is no error."""
    removers = {Target.POST: _post, Target.PRODUCT: _product, Target.USER: _user}
    gone, requests = removers[target](store, name), _names(target, name)
    if not gone.digests or target is Target.USER:
        marks = store.execute("SELECT digest FROM withdrawn WHERE request = ?", [requests[0]])
        gone = gone._replace(digests=[*gone.digests, *(each for (each,) in marks)])
    query = "SELECT 1 FROM removed WHERE request = ?"
    if not gone.digests and not any(store.execute(query, [each]).fetchone() for each in requests):
        raise PageqaError(f"the store has no {target} {name!r:.60}, so nothing was removed")
    rows = [(each, requests[0]) for each in gone.digests]
    store.executemany("INSERT OR IGNORE INTO removed VALUES (?, ?)", rows)
    return gone


def withdraw(store: sqlite3.Connection, posts: list[Post]) -> None:
    """Its owner may yet remove one, or its author, to keep it from returning."""
    delete_posts(store, posts)
    delete_posts(store, left_unanswered(store, posts))
    for post in posts:
        marks = _marks(post, by_words=post.is_distinctive)
        rows = [(digest(Target.POST, post.cited_id), each) for each in marks or _marks(post, True)]
        for user in filter(None, [post.user, post.asker]):
            request = _names(Target.USER, user)[0]
            rows += [(request, each) for each in [request, *marks]]
        store.executemany("INSERT OR IGNORE INTO withdrawn VALUES (?, ?)", rows)


def allow_again(store: sqlite3.Connection, target: Target, name: str) -> None:
    requests = ([each] for each in _names(target, name))
    if not store.executemany("DELETE FROM removed WHERE request = ?", requests).rowcount:
        raise PageqaError(f"the {target} {name!r:.60} was never removed")


def _post(store: sqlite3.Connection, name: str) -> Gone:
    """`name` is a citation's id. Where that is not enough, it is `source/product/id`."""
    rows = store.execute(
        f"""SELECT {COLUMNS} FROM posts WHERE source IN ('{Source.REVIEW}', '{Source.ANSWER}')
        AND (?1 IN (id, source || '/' || product || '/' || id) OR (?2 AND id IS NULL))
        ORDER BY source, product""",
        [name, name.startswith(AUTO_ID)],
    )
    found = [post for post in map(Post._make, rows) if post.id or post.cited_id == name]
    if len({post.text for post in found}) > 1:
        choices = [f"{post.source}/{post.product}/{post.id}" for post in found[:5]]
        raise PageqaError(
            f"{len(found):,} different posts have the id {name!r:.60}. Name one in full, "
            f"as in {', '.join(choices)}."
        )
    return _delete(store, _with_copies(store, found))


def _product(store: sqlite3.Connection, name: str) -> Gone:
    """With its variants."""
    family = "SELECT asin FROM products WHERE ?1 IN (asin, parent)"
    asin = listed_as(store, [name]) or name
    asins = [each for (each,) in store.execute(family, [asin])]
    keys = store.execute(
        f"SELECT key FROM product_keys WHERE asin IN ({family})", [asin]
    ).fetchall()
    posts, digests, _ = _delete(store, select_posts(store, f"product IN ({family})", asin))
    # Orders may name a product that the store has never listed.
    ordered = f"DELETE FROM orders WHERE product = ?1 OR product IN ({family})"
    orders = store.execute(ordered, [asin]).rowcount
    store.execute(f"DELETE FROM faq WHERE product IN ({family})", [asin])
    for table in ("product_keys", "products"):
        store.execute(f"DELETE FROM {table} WHERE asin IN ({family})", [asin])
    names = [*asins, *(key for (key,) in keys), *([asin] if orders else [])]
    return Gone(posts, [*digests, *(_names(Target.PRODUCT, each)[0] for each in names)], orders)


def _user(store: sqlite3.Connection, user: str) -> Gone:
    """With their orders, and the answers to their questions, which repeat those questions."""
    if not (key := certain_key(user)):  # This stands for every unknown author.
        return Gone(0, [])
    store.create_function("is_them", 1, lambda each: bool(each) and certain_key(each) == key)
    own = select_posts(store, "is_them(user) OR is_them(asker)")
    posts, digests, _ = _delete(store, _with_copies(store, own))
    orders = store.execute("DELETE FROM orders WHERE is_them(user)").rowcount
    return Gone(posts, [digest(Target.USER, key), *digests] if posts or orders else [], orders)


def _with_copies(store: sqlite3.Connection, posts: list[Post]) -> list[Post]:
    """The same words under another product or id, or another spelling of their author."""
    authors = {(post.gist, certain_key(post.user)) for post in posts if post.user}
    copies = [
        each
        for each in _with_gists(store, posts)
        if (each.gist, certain_key(each.user)) in authors
        or (each.is_distinctive and not (each.user and each.id))
    ]
    return list(dict.fromkeys([*posts, *copies]))


def _delete(store: sqlite3.Connection, posts: list[Post]) -> Gone:
    delete_posts(store, posts)
    delete_posts(store, questions := left_unanswered(store, posts))
    # Words that another post has too do not stand for this one.
    written = [post for post in [*posts, *questions] if post.source not in LISTING]
    shared = {
        each.gist for each in _with_gists(store, written) if not each.user or each.is_distinctive
    }
    marks = (_marks(each, by_words=each.gist not in shared) for each in written)
    return Gone(len(posts), list(chain.from_iterable(marks)))


def _with_gists(store: sqlite3.Connection, posts: list[Post]) -> list[Post]:
    return select_posts(store, f"gist IN ({', '.join(str(post.gist) for post in posts)})")
