"""The tables of a store. docs/shop.md describes the format."""

from pipeline.search.text.terms import WORD_TABLES
from pipeline.text.words import words_of

FIRST_WITH_SEARCH, FIRST_MASKED, FIRST_WITH_FAQ, FIRST_WITH_ARRAYS = 2, 3, 4, 5
# A product's `state`. It has none if only posts have named it.
LISTED, WITHDRAWN, HIDDEN = "listed", "withdrawn", "hidden"  # The last, by its own status.
UNSEEN = WITHDRAWN, HIDDEN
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
    """CREATE TABLE posts (
        row INTEGER PRIMARY KEY AUTOINCREMENT,
        product TEXT NOT NULL, source TEXT NOT NULL, id TEXT, user TEXT NOT NULL, asker TEXT,
        wording INTEGER NOT NULL, date TEXT, rating REAL, url TEXT, question TEXT,
        text TEXT NOT NULL,
        UNIQUE (product, source, id), UNIQUE (wording, user)
    )""",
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
_PUBLIC_TABLES = (
    "DROP INDEX by_user",
    "DROP TRIGGER IF EXISTS author_found",
    "ALTER TABLE posts RENAME TO earlier_posts",  # migration.py masks and moves them.
    """CREATE TABLE posts (
        row INTEGER PRIMARY KEY AUTOINCREMENT,
        product TEXT NOT NULL, source TEXT NOT NULL, id TEXT, user TEXT NOT NULL, asker TEXT,
        gist INTEGER NOT NULL, date TEXT, rating REAL, url TEXT, question TEXT, variant TEXT,
        parts TEXT, reply TEXT, text TEXT NOT NULL,
        UNIQUE (product, source, id)
    )""",
    "CREATE INDEX by_user ON posts (user) WHERE user != ''",
    "ALTER TABLE products ADD COLUMN state TEXT",
    "ALTER TABLE products ADD COLUMN variant TEXT",
    # Each product's id and SKUs, as `product_key` gives them.
    """CREATE TABLE product_keys (
        key TEXT, asin TEXT, variant TEXT, PRIMARY KEY (key, asin)
    ) WITHOUT ROWID""",
    # The rows that `removed` is to gain, if its owner removes a post or a user after it has gone.
    """CREATE TABLE withdrawn (
        request INTEGER, digest INTEGER, PRIMARY KEY (request, digest)
    ) WITHOUT ROWID""",
    "CREATE INDEX keys_by_asin ON product_keys (asin)",
)
_FAQ_TABLES = (
    # `product` is empty for all products. So is `sku`, unless it names one of the product's
    # variants. `wording` is the `question_key`.
    """CREATE TABLE faq (
        product TEXT NOT NULL, sku TEXT NOT NULL, wording TEXT NOT NULL, question TEXT NOT NULL,
        answer TEXT NOT NULL, declines INTEGER NOT NULL, UNIQUE (product, sku, wording)
    )""",
)
_ARRAY_TABLES = (
    "DELETE FROM words",  # They are counted again, by today's rules.
    "CREATE TABLE search_arrays (name TEXT PRIMARY KEY, value BLOB NOT NULL)",
    "CREATE TABLE synonyms (term TEXT NOT NULL, synonym TEXT NOT NULL, UNIQUE (term, synonym))",
)
# The nth takes a store from format n to the next.
MIGRATIONS = (_FIRST_TABLES, _SEARCH_TABLES, _PUBLIC_TABLES, _FAQ_TABLES, _ARRAY_TABLES)
STORE_VERSION = len(MIGRATIONS)


def is_shown(version: int) -> str:
    """As a condition on the products, named `own`."""
    if version < FIRST_MASKED:
        return "1"
    family = "SELECT 1 FROM products WHERE asin IN (own.asin, own.parent)"
    return f"NOT EXISTS ({family} AND state IN {UNSEEN})"


def searched_words(asin: str, title: str) -> str:
    return " ".join(words_of(f"{asin} {title}"))
