"""A day, as spreadsheets, shops and scrapers write it. The order of its parts is never guessed.

dateparser will not do: it guesses at "24-06-05", and misses "05-Jun-2024Verified Purchase".
"""

import re
from datetime import date, datetime, timedelta
from functools import lru_cache

from dateutil import parser

from pipeline.corpus.records import EPOCH, unix_day
from pipeline.errors import PageqaError

SPREADSHEET_EPOCH = date(1899, 12, 30)
# In English, German, French, Spanish, Italian, Portuguese, Dutch, Polish and Russian.
_MONTH_NAMES = (
    "january januar janvier enero gennaio janeiro januari stycznia января",
    "february februar février febrero febbraio fevereiro februari lutego февраля",
    "march märz mars marzo março maart marca марта",
    "april avril abril aprile kwietnia апреля",
    "may mai mayo maggio maio mei maja мая",
    "jun june juni juin junio giugno junho czerwca июня",
    "july juli juillet julio luglio julho lipca июля",
    "august août agosto augustus sierpnia августа",
    "september septembre septiembre settembre setembro września сентября",
    "october oktober octobre octubre ottobre outubro października октября",
    "november novembre noviembre novembro listopada ноября",
    "december dezember décembre diciembre dicembre dezembro grudnia декабря",
)
_MONTHS = {
    spelling: month
    for month, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for spelling in (name, name[:3], name[:4])
    if spelling != "jui"  # June or July.
}
_MONTH, _DAY = rf"(?P<month>{'|'.join(_MONTHS)})\.?", r"(?P<day>\d\d?)(?:st|nd|rd|th|er|º|\.)?"
_YEAR = r"(?P<year>\d{4})"
# These are found among other words, as in "Reviewed in India on 5 June 2024".
_UNAMBIGUOUS = [
    re.compile(rf"\b{_MONTH}[ -]{_DAY},?[ -]{_YEAR}(?!\d)"),
    re.compile(rf"\b{_DAY}[ -](?:de |of )?{_MONTH},?[ -](?:de )?{_YEAR}(?!\d)"),
    re.compile(rf"(?<!\d){_YEAR}[-/.年년] ?(?P<month>\d\d?)[-/.月월] ?(?P<day>\d\d?)(?!\d)"),
]
_ORACLE = re.compile(r"\d\d-[A-Za-z]{3}-\d\d(?= )")  # Its time, 10.11.12, looks like a date.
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
    if oracle := _ORACLE.match(text):
        text = oracle[0]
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
