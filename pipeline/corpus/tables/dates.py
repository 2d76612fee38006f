"""A day, as spreadsheets, shops and scrapers write it. The order of its parts is never guessed."""

import re
from datetime import date, datetime, timedelta
from functools import lru_cache

from dateutil import parser

from pipeline.corpus.records import EPOCH, unix_day
from pipeline.errors import PageqaError

SPREADSHEET_EPOCH = date(1899, 12, 30)
# In English, German, French, Spanish, Italian, Portuguese and Dutch.
_MONTH_NAMES = (
    "jan january januar janvier enero gennaio janeiro januari",
    "feb february februar février febrero febbraio fevereiro februari",
    "mar march märz mars marzo março maart",
    "apr april avril abril aprile",
    "may mai mayo maggio maio mei",
    "jun june juni juin junio giugno junho",
    "jul july juli juillet julio luglio julho",
    "aug august août agosto augustus",
    "sep sept september septembre septiembre settembre setembro",
    "oct october oktober octobre octubre ottobre outubro",
    "nov november novembre noviembre novembro",
    "dec december dezember décembre diciembre dicembre dezembro",
)
_MONTHS = {name: month for month, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
_MONTH, _DAY = rf"(?P<month>{'|'.join(_MONTHS)})\.?", r"(?P<day>\d\d?)(?:st|nd|rd|th|er|º|\.)?"
# These are found among other words, as in "Reviewed in India on 5 June 2024".
_UNAMBIGUOUS = [
    re.compile(rf"\b{_MONTH} {_DAY},? (?P<year>\d{{4}})\b"),
    re.compile(rf"\b{_DAY} (?:de |of )?{_MONTH},? (?:de )?(?P<year>\d{{4}})\b"),
    re.compile(r"(?<!\d)(?P<year>\d{4})[-/.年년] ?(?P<month>\d\d?)[-/.月월] ?(?P<day>\d\d?)(?!\d)"),
]
_DAY_AND_MONTH = re.compile(r"(?<![\d:])(\d\d?)([-/. ]) ?(\d\d?)(?:\2|,) ?(\d{4}|\d\d)\b")


@lru_cache(maxsize=10_000)
def parse_date(text: str, order: str | None) -> date:
    """Raise ValueError unless the text has one year, month and day."""
    if re.fullmatch(r"\d{5}([.,]\d+)?", text):
        return SPREADSHEET_EPOCH + timedelta(int(text[:5]))
    if re.fullmatch(r"\d{9,13}(\.\d+)?", text):
        days = unix_day(float(text))
        if days is not None:
            return EPOCH + timedelta(days)
    plain = {_date_of(found) for form in _UNAMBIGUOUS for found in form.finditer(text.lower())}
    if plain:
        (only,) = plain
        return only
    if re.match(r"\d{6}\b", text) or (not order and re.match(r"\d\d-\d\d-\d\d\b", text)):
        raise PageqaError("may have its year first or last. Save years with four digits.")
    starts_with_year = re.match(r"\d{4}\b", text)
    if not starts_with_year and (numbers := _DAY_AND_MONTH.search(text)):
        return _in_order(numbers, order)
    # dateutil fills in whatever is left out, so two different defaults must agree.
    one = parser.parse(text, default=datetime(1, 1, 1), ignoretz=True)
    other = parser.parse(text, default=datetime(3, 3, 3), ignoretz=True)
    if one.date() != other.date():
        raise ValueError(text)
    return one.date()


def _date_of(found: re.Match[str]) -> date:
    month = _MONTHS.get(found["month"]) or int(found["month"])
    return date(int(found["year"]), month, int(found["day"]))


def _in_order(numbers: re.Match[str], order: str | None) -> date:
    first, second = int(numbers[1]), int(numbers[3])
    if not order and (numbers[2] == "." or first > 12):
        order = "day_first"
    if not order and first != second and second <= 12:
        raise PageqaError("is ambiguous. Set tables.date_order to day_first or month_first.")
    day, month = (first, second) if order == "day_first" else (second, first)
    year = datetime.strptime(numbers[4], "%Y" if len(numbers[4]) == 4 else "%y").year
    return date(year, month, day)
