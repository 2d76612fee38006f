"""The tables of a store. docs/shop.md describes the format."""

from pipeline.search.text.terms import WORD_TABLES
from pipeline.text.words import words_of

FIRST_WITH_SEARCH = 2
# A snapshot of a project has this setting, and for each post one of these or null, as `only_as`.
TEST_QUESTIONS = "test_questions"
AS_FACT, AS_HISTORY = "fact", "history"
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


def searched_words(asin: str, title: str) -> str:
    return " ".join(words_of(f"{asin} {title}"))
