"""The word index: an SQLite table of each term's products, with its count in each."""

WORD_TABLES = (
    """CREATE TABLE words (
        field TEXT NOT NULL, term TEXT NOT NULL, stem TEXT NOT NULL, postings BLOB NOT NULL,
        UNIQUE (field, term)
    )""",
    "CREATE INDEX by_stem ON words (stem)",
)
POSTING = [("product", "<i4"), ("count", "<i4")]  # As NumPy reads each of `postings`.
POSTING_BYTES = 8
LENGTH = ""  # In place of a term: all the words of a field.
