"""Cells as people and spreadsheets write them. What could mean two things is refused."""

import contextlib
import math
import re
from datetime import date
from decimal import Decimal
from typing import Any
from uuid import UUID

from pipeline.corpus.cleaning import clean_lines, clean_text
from pipeline.corpus.lines import STRING, MalformedError, parse_value
from pipeline.corpus.records import EPOCH, MAX_COUNT
from pipeline.corpus.tables.dates import parse_date
from pipeline.invisible import without_controls

BLANKS = {"", "-", "n/a", "#n/a", "na", "nan", "nat", "none", "null", "\\n"}
SQL_NULLS = ("NULL", "\\N")
MAX_DATE_CHARS = MAX_VOTES_CHARS = 100
EXACT_FLOATS = 2**53  # From here up, a float cannot tell one whole number from the next.
_NUMBER = r"\d{1,3}(?:[ ,.'’\xa0\u202f]\d{3}){1,3}|\d{1,10}"
_WHOLE = re.compile(rf"\+?({_NUMBER})(?:[.,]0{{1,2}}|[.,]0{{4,}})?")
# As a page words them: "12 people found this helpful", "3 of 4 people…", "Helpful (12)".
_WORDED_VOTES = re.compile(
    rf"(?:[^\d+-]*[ (:])?({_NUMBER})(?: (?:of|out of|von|sur|de|su) ({_NUMBER}))?(?![kKmM]\b)"
    r"(?:\)|(?! (?:[kKmM]|mil|thousand|stars?)\b) ?[^\d.,\W]\D*)?"
)
_ONE_PERSON = re.compile(r"\b(?:one|a|eine|une|una|uma|één)(?= pe[rs]s)", re.IGNORECASE)
# An id saved as a float (7.0), or marked as text to keep its leading zeros (="007" or '007).
_WRAPPED_ID = re.compile(r"""^(?:(-?\d+)\.0|="(.*)"|'(-?\d+))$""")
_ROUNDED_ID = re.compile(r"-?\d(?:[.,]\d+)?[eE]\+\d+|\d[.,]\d+[eE]\d+")
_ODD_SPACE = re.compile("[\xa0\u2000-\u200a\u202f\u3000]")
# Exporters put an apostrophe before a text that a spreadsheet would take for a formula.
_FORMULA_GUARD = re.compile(r"\A'(?=[-+=@])")


def is_blank(value: Any) -> bool:
    if isinstance(value, str):
        return value.strip().lower() in BLANKS
    return value is None or (isinstance(value, float) and math.isnan(value))


def as_id(value: Any) -> str | None:
    if is_blank(value):
        return None
    if isinstance(value, Decimal):
        return str(int(value) if value == int(value) else value)
    written = _ODD_SPACE.sub(" ", without_controls(_scalar(value))).strip()
    wrapped = _WRAPPED_ID.fullmatch(written)
    is_large_float = wrapped and wrapped[1] and abs(float(wrapped[1])) >= EXACT_FLOATS
    if is_large_float or _ROUNDED_ID.fullmatch(written):
        raise MalformedError("is an id that was rounded as a number. Save its column as text")
    text = "".join(filter(None, wrapped.groups())) if wrapped else written
    if not text.isprintable():
        raise MalformedError("is not an id")
    return text or None


def as_text(value: Any) -> str:
    return clean_text(_written(value))


def as_texts(value: Any) -> list[str]:
    """From a list, a list literal in a cell, or a text with an item in each line or HTML block."""
    if isinstance(value, str) and re.fullmatch(r"\[[\s,]*\]", STRING.sub("", value).strip()):
        # One by one, as NumPy writes no commas between them.
        with contextlib.suppress(MalformedError):
            value = [parse_value(item) for item in STRING.findall(value)]
    if isinstance(value, list):
        return [text for text in map(as_text, value) if text]
    return clean_lines(_written(value))


def as_count(value: Any) -> int:
    return as_votes(value)[0]


def as_votes(value: Any) -> tuple[int, int | None]:
    """A count and, for "3 of 4 people found this helpful", the total."""
    if is_blank(value):
        return 0, None
    text = " ".join(_scalar(value).split())
    if not isinstance(value, str | bytes):
        if isinstance(value, UUID) or not 0 <= value < math.inf or value != int(value):
            raise MalformedError("is not a whole number of votes")
        return min(MAX_COUNT // 2, int(value)), None
    if re.fullmatch(r"\d([.,]\d{1,9})?[eE]\+?0?\d", text):
        return as_votes(float(text.replace(",", ".")))
    if re.fullmatch(r"\d{1,3}\.000", text):
        raise MalformedError("may or may not be thousands. Save it without the point")
    if whole := _WHOLE.fullmatch(text):
        return _number(whole[1]), None
    worded = len(text) <= MAX_VOTES_CHARS and _WORDED_VOTES.fullmatch(_ONE_PERSON.sub("1", text))
    if not worded:
        raise MalformedError("is not a whole number of votes")
    return _number(worded[1]), _number(worded[2]) if worded[2] else None


def as_day(value: Any, order: str | None) -> int | None:
    if is_blank(value) or str(value).startswith("0000-00-00"):
        return None
    if isinstance(value, date):
        return value.toordinal() - EPOCH.toordinal()
    text = " ".join(_scalar(value).split())
    if len(text) <= MAX_DATE_CHARS:
        with contextlib.suppress(ValueError, ArithmeticError):
            return (parse_date(text, order) - EPOCH).days
    raise MalformedError("is not a date with a year, month and day")


def _written(value: Any) -> str:
    """Unlike in other columns, "None" or "N/A" is kept: it can be a real answer."""
    blank = value in SQL_NULLS if isinstance(value, str) else is_blank(value)
    return "" if blank else _FORMULA_GUARD.sub("", _scalar(value))


def _number(digits: str) -> int:
    return min(MAX_COUNT // 2, int(re.sub(r"\D", "", digits)))


def _scalar(value: Any) -> str:
    if isinstance(value, bytes):  # Older Parquet writers do not mark text as such.
        try:
            return value.decode()
        except UnicodeDecodeError:
            raise MalformedError("is not UTF-8 text") from None
    if isinstance(value, bool) or not isinstance(value, str | int | float | Decimal | UUID):
        raise MalformedError("is neither text nor a number")
    return str(value)
