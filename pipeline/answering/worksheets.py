"""CSV files that a shop fills in with a spreadsheet."""

import csv
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from pipeline.errors import PageqaError
from pipeline.io.delimited import write_csv

ENCODING = "utf-8-sig"  # Excel takes a file for UTF-8 only if it starts with a byte order mark.
MOST_DIGITS = 11  # Excel saves a longer number as 1.23457E+11.


def require_csv(sheet: Path) -> None:
    if sheet.is_dir() or sheet.suffix.lower() in (".jsonl", ".parquet", ".xlsx"):
        raise PageqaError(f"--sheet: {sheet} would be CSV, so give it a name that ends in .csv")


def write_worksheet(
    path: Path, columns: Sequence[str], rows: Iterable[Mapping[str, object]]
) -> None:
    write_csv(path, [columns, *([row[name] for name in columns] for row in rows)], ENCODING)


def id_cell(id: str) -> str:
    """An apostrophe keeps a spreadsheet from changing a number. The table reader drops it."""
    is_at_risk = id.isascii() and id.isdigit() and (id[0] == "0" or len(id) > MOST_DIGITS)
    return f"'{id}" if is_at_risk else id


def is_unfilled(path: Path, columns: Sequence[str], to_fill: Sequence[str]) -> bool:
    """True only of a file that has just these columns, and nothing in those `to_fill`."""
    try:
        with path.open(encoding=ENCODING, newline="") as file:
            rows = csv.DictReader(file, strict=True)
            return rows.fieldnames == list(columns) and not any(
                row.get(name)
                for row in rows
                for name in [*to_fill, None]  # None: further cells.
            )
    except (UnicodeError, csv.Error):
        return False
