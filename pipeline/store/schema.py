"""The tables of a store, and how its posts are told apart. docs/shop.md describes the format."""

from hashlib import blake2b
from pathlib import Path

from pipeline.errors import PageqaError
from pipeline.search.text.schema import WORD_TABLES

FIRST_WITH_SEARCH = 2
QUESTION = "question"  # The source of a post that is only its asker's history, and no fact.
AUTO_ID = "auto-"
_FIRST_TABLES = (
    "CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT) WITHOUT ROWID",
    # `words` are those of the id and the title, to search by.
    """CREATE TABLE products (
        asin TEXT PRIMARY KEY, parent TEXT NOT NULL, title TEXT, url TEXT, words TEXT NOT NULL
    ) WITHOUT ROWID""",
    "CREATE INDEX by_parent ON products (parent)",
    # A post replaces one with its id, and one with its wording and author. It then gets a row
    # number that was never used, which is how a running server notices.
    """CREATE TABLE posts (
        row INTEGER PRIMARY KEY AUTOINCREMENT,
        product TEXT NOT NULL, source TEXT NOT NULL, id TEXT, user TEXT NOT NULL, asker TEXT,
        wording INTEGER NOT NULL, date TEXT, rating REAL, url TEXT, question TEXT,
        text TEXT NOT NULL,
        UNIQUE (product, source, id), UNIQUE (wording, user)
    )""",
    # As when a table is read again, this time with its column of users.
    """CREATE TRIGGER author_found BEFORE INSERT ON posts WHEN new.user != '' BEGIN
        DELETE FROM posts WHERE wording = new.wording AND user = '' AND id IS NULL;
    END""",
    "CREATE INDEX by_user ON posts (user) WHERE user != ''",
    # `request` is the digest of what the owner named, which may have taken in several things.
    "CREATE TABLE removed (digest INTEGER, request INTEGER, PRIMARY KEY (digest, request))",
)
_SEARCH_TABLES = (
    # `number` is the product's in the word index. `category` has a line for each level.
    """CREATE TABLE listings (
        number INTEGER PRIMARY KEY, asin TEXT NOT NULL UNIQUE, brand TEXT, category TEXT
    )""",
    "CREATE TABLE orders (user TEXT, product TEXT, PRIMARY KEY (user, product)) WITHOUT ROWID",
    *WORD_TABLES,
)
MIGRATIONS = (_FIRST_TABLES, _SEARCH_TABLES)  # The nth takes a store from format n to the next.
STORE_VERSION = len(MIGRATIONS)


def digest(*parts: object) -> int:
    joined = "\0".join(map(str, parts)).encode()
    return int.from_bytes(blake2b(joined, digest_size=8).digest(), signed=True)


def wording_of(product: str, source: str, question: str | None, text: str) -> int:
    """It leaves the author out, as it is shown in place of an id that the shop did not give."""
    return digest(product, source, question or "", text)


def auto_id(wording: int) -> str:
    return AUTO_ID + wording.to_bytes(8, signed=True).hex()


def require_known_version(version: int, path: Path) -> None:
    if version > STORE_VERSION:
        raise PageqaError(f"{path}: store format {version} needs a newer pageqa")
