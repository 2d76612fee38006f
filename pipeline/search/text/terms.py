"""The terms that a text is found by. Unlike the paper's words, they keep their digits."""

import re
import unicodedata
from enum import StrEnum
from itertools import pairwise, takewhile

from anyascii import anyascii

from pipeline.text.stop_words import STOP_WORDS
from pipeline.text.words import spaced_words, stem

SIGNS = {"+": "plus", "#": "sharp"}  # As they are said after a name.
WITHOUT, NO, FREE = "without", "no", "free"
MOST_LACKED = 4  # Words after `without`.
_PIECE = re.compile(r"\d+(?:\.\d+)?|\D+")
_LATIN_ACCENT = re.compile("(?<=[A-Za-z])[\u0300-\u036f]+")
_OTHER_LATIN = re.compile("[\xc6\xd0\xd8\xde\xe6\xf0\xf8\xfe\u0100-\u024f]")  # Such as ø and ł.
_FRACTION = re.compile("[¼-¾⅐-⅞]")
_THIN_THOUSANDS = re.compile(r"(?<=\d)[\xa0\u2009\u202f](?=\d{3}(?!\d))")
_MAY_HAVE_SIGNS = re.compile(r"[.,/+#&](?:(?<![.,/])|\d)")  # Far quicker than the next.
_WITH_SIGNS = re.compile(
    r"""(
        (?<![\w./]) (?:\d{1,3}[ -])? \d{1,2}/\d{1,2} (?![\d/])
      | (?<![\d.,]) \d{1,3} (?:,\d{3}){1,5} (?:\.\d+)? (?!,?\d)
      | (?<![\d.]) (?:\d+|(?<!\S)) \.\d+ (?!\.?\d)
      | (?<=\w) (?:\+\+?|\#) (?![\w+\#])
      | \b[A-Za-z]&[A-Za-z]\b
    )""",
    re.VERBOSE | re.ASCII,
)
_CLAUSE_END = re.compile(r"[,;:!?()\[\]+|]|\.(?!\d)|\s[-–—]\s")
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
    QUESTION = "question"
    LACKS = "lacks"  # What its title or description says that it is without.


NAMES = (Field.TITLE, Field.BRAND, Field.CATEGORY)
POSTS = (Field.REVIEW, Field.QUESTION)
PROSE = (Field.DESCRIPTION, *POSTS)


def typed_words(text: str) -> list[str]:
    return typed_text(text).split()


def typed_text(text: str) -> str:
    """Between spaces, and without apostrophes or Latin accents, which shoppers seldom type.

    A number is one word, however it is written, and the signs of `S8+` and `C#` are spelt out.
    """
    text = (text if text.isascii() else _plainer(text)).replace("'", "")
    if not _MAY_HAVE_SIGNS.search(text):
        return spaced_words(text)
    parts = _WITH_SIGNS.split(text)
    parts[::2], parts[1::2] = map(spaced_words, parts[::2]), map(_without_signs, parts[1::2])
    return " ".join(parts)


def _plainer(text: str) -> str:
    text = unicodedata.normalize("NFC", _LATIN_ACCENT.sub("", unicodedata.normalize("NFD", text)))
    text = _OTHER_LATIN.sub(lambda letter: anyascii(letter[0]), text)
    text = _FRACTION.sub(lambda sign: f" {anyascii(sign[0])}", text).replace("⁄", "/")
    return re.sub(" +", " ", _THIN_THOUSANDS.sub("", text)).replace("’", "")


def _without_signs(word: str) -> str:
    if word[0] in SIGNS:
        return " ".join(SIGNS[sign] for sign in word)
    if "&" in word:
        return word.replace("&", "").lower()
    if "/" in word:
        *whole, above, below = map(int, re.findall(r"\d+", word))
        if whole and below in (2, 4, 8, 16) and above % 2 and above < below:
            return str(whole[0] + above / below)
        return word.replace("-", " ")
    units, _, decimals = word.replace(",", "").partition(".")
    return f"{units or 0}.{decimals}".rstrip("0").rstrip(".")


def parts_of(word: str) -> list[str]:
    """`1000xm5` is `1000`, `xm` and `5`. `3/4` has three parts, and `1.5` has one."""
    return [word] if word.isalpha() or word.isdecimal() else _PIECE.findall(word)


def indexed_terms(word: str, field: Field) -> list[str]:
    pieces = parts_of(word)
    terms = pieces + sought_terms(word) if len(pieces) > 1 else pieces
    # A name may be nothing but stop words.
    return [term for term in terms if field in NAMES or term not in STOP_WORDS]


def sought_terms(word: str) -> list[str]:
    """A model number is sought by its pairs, as `PS4` should not find every `4`."""
    return list(map("".join, pairwise(parts_of(word)))) or [word]


def term_stem(term: str) -> str:
    return stem(term) if term.isalpha() else term


def lacked_words(text: str) -> list[str]:
    """The `nuts` of `without nuts`, `no nuts` and `nuts-free`."""
    lacked = []
    for words in map(typed_words, _CLAUSE_END.split(text)):
        for place, word in enumerate(words):
            if word == WITHOUT:
                after = takewhile(lambda each: each not in ("for", "with"), words[place + 1 :])
                lacked += [each for each in after if each not in STOP_WORDS][:MOST_LACKED]
            elif word == NO:
                lacked += filter(str.isalpha, words[place + 1 : place + 2])
            elif word == FREE and place:
                lacked.append(words[place - 1])
    return [word for word in lacked if word not in STOP_WORDS]
