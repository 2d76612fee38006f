"""The terms that a text is found by. Unlike the paper's words, they keep their digits."""

import re
import unicodedata
from enum import StrEnum
from itertools import pairwise

from pipeline.text.stop_words import STOP_WORDS
from pipeline.text.words import spaced_words, stem

START = "^"  # Before a title's first piece, as a phrase.
HYPHEN = "-"  # Before a phrase that the title hyphenates.
HEAD = "$"  # Before the stem of what the title is a name of, as a phrase.
# What follows these says what a thing is for or comes with, and no longer what it is.
_AFTER_HEAD = re.compile(r"\s(?:for|with|by|compatible|[-–—|/])\s|[(\[,]", re.IGNORECASE)
_HYPHENATED = re.compile(r"(?<!\w)\w+(?:[-‐‑]\w+)+")
_PIECE = re.compile(r"\d+|\D+")
_LATIN_ACCENT = re.compile("(?<=[A-Za-z])[\u0300-\u036f]+")
# The word index: each term's products, with its count in each. FTS5 gives those far more slowly.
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


class Field(StrEnum):
    TITLE = "title"
    BRAND = "brand"
    CATEGORY = "category"
    DESCRIPTION = "description"
    REVIEW = "review"
    PHRASE = "phrase"  # The title again, as joined pairs.


NAMES = (Field.TITLE, Field.BRAND, Field.CATEGORY)
PROSE = (Field.DESCRIPTION, Field.REVIEW)


def typed_words(text: str) -> list[str]:
    return typed_text(text).split()


def typed_text(text: str) -> str:
    """Between spaces, and without apostrophes or Latin accents, which shoppers seldom type."""
    if not text.isascii():
        unaccented = _LATIN_ACCENT.sub("", unicodedata.normalize("NFD", text))
        text = unicodedata.normalize("NFC", unaccented).replace("’", "")
    return spaced_words(text.replace("'", ""))


def parts_of(word: str) -> list[str]:
    """`1000xm5` is `1000`, `xm` and `5`."""
    return [word] if word.isalpha() or word.isdecimal() else _PIECE.findall(word)


def joined_pairs(pieces: list[str]) -> list[str]:
    """`PS 4` gives `ps4`, so that spaces do not matter. But `1.5` is not `15`."""
    return [
        f"{first}.{second}" if first.isdecimal() and second.isdecimal() else first + second
        for first, second in pairwise(pieces)
    ]


def head_of(name: str) -> list[str]:
    """The word, if any, that says what a thing is: `skin` in `Controller Skin for PS4`."""
    return next((words[-1:] for words in map(typed_words, _AFTER_HEAD.split(name)) if words), [])


def phrases_of(title: str) -> list[str]:
    pieces = [piece for word in typed_words(title) for piece in parts_of(word)]
    compounds = (joined_pairs(typed_words(each)) for each in _HYPHENATED.findall(title))
    hyphenated = [HYPHEN + pair for each in compounds for pair in each]
    heads = [HEAD + term_stem(word) for word in head_of(title)]
    return joined_pairs([START, *pieces]) + hyphenated + heads


def indexed_terms(word: str, field: Field) -> list[str]:
    if field is Field.PHRASE:
        return [word]
    pieces = parts_of(word)
    terms = pieces + joined_pairs(pieces) if len(pieces) > 1 else pieces
    # A name may be nothing but stop words.
    return [term for term in terms if field in NAMES or term not in STOP_WORDS]


def sought_terms(word: str) -> list[str]:
    """A model number is sought by its pairs, as `PS4` should not find every `4`."""
    return joined_pairs(parts_of(word)) or [word]


def term_stem(term: str) -> str:
    return stem(term) if term.isalpha() else term
