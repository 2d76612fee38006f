"""The rows of a CSV, JSON Lines or Parquet file, under this project's column names."""

import csv
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import count, islice
from pathlib import Path
from statistics import multimode
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from pipeline.corpus.lines import read_records
from pipeline.corpus.tables.parquet import require_exact, values_of
from pipeline.corpus.tables.quoting import quotes_cells
from pipeline.delimited import MAX_TITLE_ROWS, find_delimiter
from pipeline.errors import PageqaError
from pipeline.names import name_key

ID_COLUMNS = ("asin", "user_id", "asker_id", "id")
# For a column that is not mapped, and is not there under its own name.
OTHER_NAMES = {
    "id": ("review_id", "answer_id", "post_id"),
    "brand": ("brands", "vendor", "manufacturer"),
    "category": ("categories", "category_path", "product_category"),
    "rating": ("stars", "star_rating"),
    "url": ("review_url", "answer_url", "product_url", "link", "permalink"),
}
HAS_EXTRA_CELLS = ""  # A key in each CSV row. No column can have this name.

Cells = dict[str, Any]
Numbered = Iterator[tuple[int, Cells]]


class MissingColumnError(PageqaError):
    pass


class Header:
    """The columns that one table may have, and what the file calls them."""

    def __init__(
        self, names: dict[str, str | None], required: Iterable[str], param: str | None
    ) -> None:
        """`param` is where a user can map the columns, if they can."""
        self._param = param
        self._names = {column: name for column, name in names.items() if name}
        # A column that the user has mapped is meant to be there.
        self._needed = {*required, *(key for key, name in self._names.items() if name != key)}

    @property
    def names(self) -> list[str]:
        return list(self._names.values())

    @property
    def is_configurable(self) -> bool:
        return self._param is not None

    def matches(self, found: list[str]) -> int:
        return len(set(map(name_key, found)) & set(map(name_key, self._names.values())))

    def positions(self, found: list[str], path: Path) -> dict[str, int]:
        """The index of each column among the names that were `found` in the file."""
        keys = list(map(name_key, found))
        positions = {}
        for column, name in self._names.items():
            others = OTHER_NAMES.get(column, ()) if name == column else ()
            name = next((each for each in (name, *others) if name_key(each) in keys), name)
            if keys.count(name_key(name)) > 1:
                raise PageqaError(f"{path} has two columns named {name}")
            if name_key(name) in keys:
                positions[column] = keys.index(name_key(name))
        missing = self._needed - positions.keys()
        if missing:
            column = min(missing)
            advice = f"Set {self._param}.{column} to one of" if self._param else "It has"
            raise MissingColumnError(
                f"{path} has no column named {self._names.get(column, column)}. "
                f"{advice} {found!r:.500}."
            )
        used = set(positions.values())
        unused = [name for index, name in enumerate(found) if name and index not in used]
        absent = [column for column in self._names if column not in positions]
        if unused and absent and self._param:
            print(
                f"note: {path} has no {', '.join(absent)}, and {unused!r:.500} went unused. "
                f"Map columns under {self._param}.",
                file=sys.stderr,
            )
        return positions

    def names_in_file(self, found: list[str], path: Path) -> dict[str, str]:
        return {column: found[index] for column, index in self.positions(found, path).items()}


def read_table(path: Path, header: Header, encoding: str, max_line_mib: int) -> Numbered:
    """Each row that is not empty, with its line number or, in Parquet, its row number."""
    if path.suffix.lower() == ".parquet":
        return _parquet(path, header)
    if path.suffix.lower() == ".jsonl":
        return _json_lines(path, header, max_line_mib)
    lines = partial(_lines, path, encoding, max_line_mib, header.is_configurable)
    return _delimited(path, header, lines)


def _parquet(path: Path, header: Header) -> Numbered:
    try:
        with pq.ParquetFile(path) as file:
            names = header.names_in_file(file.schema_arrow.names, path)
            numbers = count(1)
            for batch in file.iter_batches(columns=list(dict.fromkeys(names.values()))):
                for column in filter(names.__contains__, ID_COLUMNS):
                    require_exact(batch[names[column]], names[column], path)
                columns = [values_of(batch[name]) for name in names.values()]
                for row, number in zip(zip(*columns, strict=True), numbers, strict=False):
                    cells = dict(zip(names, row, strict=True))
                    if _is_filled(cells):
                        yield number, cells
    except pa.ArrowException as error:
        raise PageqaError(f"{path} cannot be read as Parquet: {error}") from error


def _json_lines(path: Path, header: Header, max_line_mib: int) -> Numbered:
    # Read twice, as a key that one record lacks is an empty cell and not an absent column.
    found = list({key: None for _, record in read_records(path, max_line_mib) for key in record})
    if not found:
        raise PageqaError(f"{path} is empty")
    names = header.names_in_file(found, path)
    for number, record in read_records(path, max_line_mib):
        if _is_filled(record):
            yield number, {column: record.get(name) for column, name in names.items()}


def _is_filled(row: Cells) -> bool:
    return any(value not in (None, "") for value in row.values())


def _delimited(path: Path, header: Header, lines: Callable[[], Iterator[str]]) -> Numbered:
    """The header is the early row that has most of the wanted names."""
    top = list(islice(lines(), MAX_TITLE_ROWS))
    delimiter = find_delimiter(top, header.names)
    # Line by line, so that a quote left open in a title cannot swallow the header.
    top_rows = {
        index: next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
        for index, line in enumerate(top)
        if line.strip()
    }
    if not top_rows:
        raise PageqaError(f"{path} is empty")
    header_index = max(top_rows, key=lambda index: header.matches(top_rows[index]))
    found = top_rows[header_index]
    positions = header.positions([name.strip() for name in found], path)
    is_quoted = delimiter != "\t" or quotes_cells(islice(lines(), header_index, None), len(found))
    reader = csv.reader(
        islice(lines(), header_index + 1, None),
        delimiter=delimiter,
        quoting=csv.QUOTE_MINIMAL if is_quoted else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=True,  # Or a quote left open would swallow the rows after it.
    )
    # Some programs end every row with a delimiter, so rows may be wider than the header.
    widths = [len(cells) for index, cells in top_rows.items() if index > header_index]
    width = max(len(found), min(multimode(widths), default=0))
    number = first_number = header_index + 2
    lines_by_warning = defaultdict(list)
    try:
        for row in reader:
            if any(map(str.strip, row)) and row != found:
                cells: Cells = {
                    column: row[index] if index < len(row) else ""
                    for column, index in positions.items()
                }
                cells[HAS_EXTRA_CELLS] = len(row) > width or any(map(str.strip, row[len(found) :]))
                yield number, cells
                if warning := _row_warning(row, len(found), delimiter):
                    lines_by_warning[warning].append(number)
            number = first_number + reader.line_num
    except csv.Error as error:
        raise PageqaError(
            f'{path}:{number}: {error}. Is a quote left open, or one in a text not written as ""?'
        ) from error
    for warning, numbers in lines_by_warning.items():
        print(f"warning: {path}:{numbers[0]} ({len(numbers):,} in all): {warning}", file=sys.stderr)


def _row_warning(row: list[str], width: int, delimiter: str) -> str | None:
    """A warning for a row that is valid CSV, but is probably a mistake."""
    if len(row) < width:
        return "fewer cells than the header. Is a line break in a text without quotes?"
    for cell in row:
        if "\n" in cell:
            # In prose, a space follows a comma or semicolon.
            delimiters = cell.count(delimiter) - cell.count(f"{delimiter} ")
            if width > 1 and delimiters >= (width - 1) * cell.count("\n"):
                return "one cell holds what look like several rows. Is a quote left open?"
    return None


def _lines(path: Path, encoding: str, max_line_mib: int, is_configurable: bool) -> Iterator[str]:
    limit = max_line_mib * 2**20
    csv.field_size_limit(limit)
    try:
        with path.open(encoding=encoding) as file:
            for number, line in enumerate(iter(partial(file.readline, limit + 1), ""), 1):
                if len(line) > limit:
                    raise PageqaError(
                        f"{path}:{number}: line longer than {max_line_mib} MiB "
                        "(ingest.max_line_mib)"
                    )
                yield line.removeprefix("\ufeff")
    except UnicodeError as error:
        advice = "Save it as CSV UTF-8" + (", or set tables.encoding" if is_configurable else "")
        raise PageqaError(f"{path} is not {encoding} text. {advice}.") from error
