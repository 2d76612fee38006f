"""Cells as people and spreadsheets write them. What could mean two things is refused."""

import contextlib
import math
import re
from datetime import date, datetime, timedelta
from decimal import Decimal
from functools import lru_cache
from typing import Any

from dateutil import parser

from pipeline.corpus.cleaning import clean_text
from pipeline.corpus.lines import STRING, MalformedError, parse_value
from pipeline.corpus.records import EPOCH, MAX_COUNT, unix_day
from pipeline.errors import PageqaError

BLANKS = {"", "-", "n/a", "#n/a", "na", "nan", "nat", "none", "null", "\\n"}
SQL_NULLS = ("NULL", "\\N")
NOBODY = {"anonymous", "guest", "unknown"}
SPREADSHEET_EPOCH = date(1899, 12, 30)
MAX_DATE_CHARS = 100
_WHOLE = re.compile(r"\+?(\d{1,10}|\d{1,3}(?:[ ,.'’\xa0\u202f]\d{3}){1,3})(?:[.,]0{1,2})?")
# An id saved as a float (7.0), or marked as text to keep its leading zeros (="007" or '007).
_WRAPPED_ID = re.compile(r"""^(?:(\d+)\.0|="(.*)"|'(\d+))$""")
_DAY_AND_MONTH = re.compile(r"(\d\d?)([-/. ]) ?(\d\d?)\2 ?(\d{4}|\d\d)\b")


def is_blank(value: Any) -> bool:
    if isinstance(value, str):
        return value.strip().lower() in BLANKS
    return value is None or (isinstance(value, float) and math.isnan(value))


def as_id(value: Any) -> str | None:
    if is_blank(value):
        return None
    text = _WRAPPED_ID.sub(r"\1\2\3", _scalar(value).strip())
    if re.fullmatch(r"\d[.,]\d+[eE]\+\d+", text):
        raise MalformedError("is an id that was rounded as a number. Save its column as text")
    if not text.isprintable():
        raise MalformedError("is not an id")
    return text


def as_user(value: Any) -> str | None:
    """A placeholder such as "Guest" is no user, or many people's posts would form one history."""
    user = as_id(value)
    return None if user and user.lower() in NOBODY else user


def as_text(value: Any) -> str:
    """Unlike in other columns, "None" or "N/A" is kept: it can be a real answer."""
    blank = value in SQL_NULLS if isinstance(value, str) else is_blank(value)
    return "" if blank else clean_text(_scalar(value))


def as_texts(value: Any) -> list[str]:
    """From a list, a list literal in a cell, or a text with an item on each line."""
    if isinstance(value, str) and re.fullmatch(r"\[[\s,]*\]", STRING.sub("", value).strip()):
        # One by one, as NumPy writes no commas between them.
        with contextlib.suppress(MalformedError):
            value = [parse_value(item) for item in STRING.findall(value)]
    if isinstance(value, str):
        items = value.splitlines()
    elif isinstance(value, list):
        items = value
    else:
        items = [value]
    return [text for text in map(as_text, items) if text]


def as_count(value: Any) -> int:
    if is_blank(value):
        return 0
    text = _scalar(value).strip()
    if re.fullmatch(r"\d([.,]\d{1,9})?[eE]\+?0?\d", text):
        return as_count(float(text.replace(",", ".")))
    whole = _WHOLE.fullmatch(text)
    if re.fullmatch(r"\d{1,3}\.000", text):
        raise MalformedError("may or may not be thousands. Save it without the point")
    if not whole or (not isinstance(value, str) and value != int(value)):
        raise MalformedError("is not a whole number of votes")
    return min(MAX_COUNT // 2, int(re.sub(r"\D", "", whole[1])))


def as_day(value: Any, order: str | None) -> int | None:
    if is_blank(value) or str(value).startswith("0000-00-00"):
        return None
    if isinstance(value, date):
        return value.toordinal() - EPOCH.toordinal()
    text = " ".join(_scalar(value).split())
    if len(text) <= MAX_DATE_CHARS:
        with contextlib.suppress(ValueError, ArithmeticError):
            return (_date(text, order) - EPOCH).days
    raise MalformedError("is not a date with a year, month and day")


@lru_cache(maxsize=10_000)
def _date(text: str, order: str | None) -> date:
    if re.fullmatch(r"\d{5}([.,]\d+)?", text):
        return SPREADSHEET_EPOCH + timedelta(int(text[:5]))
    if re.fullmatch(r"\d{9,13}(\.\d+)?", text):
        days = unix_day(float(text))
        if days is not None:
            return EPOCH + timedelta(days)
    if re.match(r"\d{6}\b", text) or (not order and re.match(r"\d\d-\d\d-\d\d\b", text)):
        raise PageqaError("may have its year first or last. Save years with four digits.")
    starts_with_year = re.match(r"\d{4}\b", text)
    numbers = None if starts_with_year else _DAY_AND_MONTH.search(text)
    if numbers:
        first, second = int(numbers[1]), int(numbers[3])
        if not order and (numbers[2] == "." or first > 12):
            order = "day_first"
        if not order and first != second and second <= 12:
            raise PageqaError("is ambiguous. Set tables.date_order to day_first or month_first.")
        day, month = (first, second) if order == "day_first" else (second, first)
        year = datetime.strptime(numbers[4], "%Y" if len(numbers[4]) == 4 else "%y").year
        return date(year, month, day)
    # dateutil fills in whatever is left out, so two different defaults must agree.
    one = parser.parse(text, default=datetime(1, 1, 1), ignoretz=True)
    other = parser.parse(text, default=datetime(3, 3, 3), ignoretz=True)
    if one.date() != other.date():
        raise ValueError(text)
    return one.date()


def _scalar(value: Any) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int | float | Decimal):
        raise MalformedError("is neither text nor a number")
    return str(value)
