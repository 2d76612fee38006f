"""Bringing a new or an older store to today's format."""

import sqlite3
from itertools import chain

from pipeline.facts import LISTING, web_url
from pipeline.store.ids import product_key, stored_user
from pipeline.store.posts import EARLIER_COLUMNS, insert_posts, of_earlier_format
from pipeline.store.removal import Removed
from pipeline.store.schema import FIRST_MASKED, LISTED, MIGRATIONS, STORE_VERSION

_SOURCES = ", ".join(repr(each.value) for each in LISTING)
_AFTER_MASKING = (
    "DROP TABLE earlier_posts",
    "DELETE FROM orders WHERE is_removed(user)",
    "UPDATE OR REPLACE orders SET user = stored_user(user) WHERE user != stored_user(user)",
    f"""UPDATE products SET state = '{LISTED}', url = web_url(url) WHERE url IS NOT NULL
        OR asin IN (SELECT product FROM posts WHERE source IN ({_SOURCES}))
        OR asin IN (SELECT asin FROM listings WHERE coalesce(brand, category) IS NOT NULL)""",
    "INSERT INTO product_keys SELECT product_key(asin), asin, NULL FROM products",
)


def version_of(store: sqlite3.Connection) -> int:
    return store.execute("PRAGMA user_version").fetchone()[0]


def migrate(store: sqlite3.Connection) -> int:
    """Return the format that it had."""
    version = version_of(store)
    for statement in chain.from_iterable(MIGRATIONS[version:]):
        store.execute(statement)
    if version < FIRST_MASKED:
        _mask(store)
    store.execute(f"PRAGMA user_version = {STORE_VERSION}")
    return version


def _mask(store: sqlite3.Connection) -> None:
    """A removed user's posts under another spelling of their id go too."""
    is_removed = Removed(store).has_user
    rows = store.execute(f"SELECT {EARLIER_COLUMNS} FROM earlier_posts ORDER BY row")
    posts = map(of_earlier_format, rows)
    insert_posts(
        store, (each for each in posts if not any(map(is_removed, [each.user, each.asker])))
    )
    store.create_function("is_removed", 1, is_removed)
    for function in (stored_user, product_key, web_url):
        store.create_function(function.__name__, 1, function)
    for statement in _AFTER_MASKING:
        store.execute(statement)
