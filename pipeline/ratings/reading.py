"""Filled sheets, as spreadsheets save them. Each file is one rater's."""

import re
from collections.abc import Callable, Collection, Iterator
from itertools import combinations
from pathlib import Path

from pipeline.errors import PageqaError, require_known_version
from pipeline.io.delimited import DelimitedFile
from pipeline.ratings.forms import CHOICE, CHOICES, FORMS, SHEET_VERSION, YES_OR_NO, Form

MAX_SHEET_MIB = 20
TEXT_SUFFIXES = (".csv", ".tsv", ".txt")
# Two sheets that agree on all of this many ratings are taken to be copies.
COPIED_RATINGS = 100
WORDS = dict.fromkeys(["yes", "y", "true"], 1) | dict.fromkeys(["no", "n", "false"], 0)
SKIPPED = ("", "-", "n/a", "na")
_ID = re.compile(r"(?P<form>[a-z]+)-v(?P<version>\d{1,4})-\w+-[0-9a-f]{12}")
_WHOLE_NUMBER = re.compile(r"(\d)(?:[.,]0*)?")

Sheet = dict[str, dict[str, int]]  # By row id, then by criterion.
Row = tuple[int, list[str]]


def read_sheets(folder: Path) -> list[Sheet]:
    # Spreadsheets leave lock files beside an open sheet.
    files = [path for path in sorted(folder.rglob("[!.~]*")) if path.is_file()]
    sheets = {path: read_sheet(path) for path in files if path.suffix.lower() in TEXT_SUFFIXES}
    filled = {path: sheet for path, sheet in sheets.items() if sheet}
    exported = {path.with_suffix("") for path in filled}
    for path in files:
        can_be_ignored = path.suffix.lower() == ".md" or path.with_suffix("") in exported
        if path not in sheets and not can_be_ignored:
            raise PageqaError(
                f"{path} cannot be read. Save its ratings as {path.stem}.csv, or move it away."
            )
    for one, other in combinations(filled, 2):
        if _same_rater(one, other, filled):
            raise PageqaError(f"{one} and {other} seem to be one person's ratings. Keep one.")
    return list(filled.values())


def _same_rater(one: Path, other: Path, sheets: dict[Path, Sheet]) -> bool:
    """A copy would count as a second rater, and inflate κ."""
    first, second = sheets[one], sheets[other]
    shared = first.keys() & second.keys()
    if shared and one.with_suffix("") == other.with_suffix(""):
        return True
    compared = sum(len(first[id]) for id in shared)
    return compared >= COPIED_RATINGS and all(first[id] == second[id] for id in shared)


def read_sheet(path: Path) -> Sheet:
    form, header, rows = _find_table(path)
    for name in ("id", *form.scales):
        is_left_out = name in form.optional and name not in header
        if header.count(name) != 1 and not is_left_out:
            raise PageqaError(f"{path}: the header must have one column named `{name}`")
    sheet: Sheet = {}
    for number, cells in rows:
        row = dict(zip(header, cells, strict=False))
        place = f"{path}: row {number}"
        if any(cells[len(header) :]):
            raise PageqaError(f"{place} has more cells than the header")
        if 0 < len(cells) < len(header) and "\n" in cells[-1]:
            raise PageqaError(f"{place} has too few cells. Is a quote left open?")
        if any(_ID.search(cell.partition("\n")[2]) for cell in cells):
            raise PageqaError(f"{place} has later rows inside a cell. Is a quote left open?")
        given = {name: row[name] for name in form.scales if row.get(name, "") not in SKIPPED}
        id = row.get("id", "")
        if cells == header or not (given or _ID.fullmatch(id)):
            continue
        _check_id(id, form, place)
        ratings = {
            name: read_rating(text, form.scales[name], f"{place}, {name}")
            for name, text in given.items()
        }
        if ratings and sheet.setdefault(id, ratings) != ratings:
            raise PageqaError(f"{place} rates {id} a second time. Give each rater their own file.")
    return sheet


def _find_table(path: Path) -> tuple[Form, list[str], Iterator[Row]]:
    """The header is the first row with `id` and a criterion. No row to rate may be above it."""
    criteria = {name for form in FORMS.values() for name in form.scales}

    def is_header(cells: list[str]) -> bool:
        return "id" in cells and not criteria.isdisjoint(cells)

    header, rows = read_rows(
        path, ["id", *criteria], lambda cells: is_header(cells) or any(map(_ID.fullmatch, cells))
    )
    if not is_header(header):
        raise PageqaError(
            f"{path} has no header row with `id` and the criteria above its ratings. "
            "Save the sheet as CSV UTF-8."
        )
    return max(FORMS.values(), key=lambda form: len(form.scales.keys() & header)), header, rows


def read_rows(
    path: Path, names: Collection[str], is_first: Callable[[list[str]], bool]
) -> tuple[list[str], Iterator[Row]]:
    """The first row of a table and the rest, in lower case and numbered as a spreadsheet does."""
    if path.stat().st_size > MAX_SHEET_MIB * 2**20:
        raise PageqaError(f"{path} is over the limit of {MAX_SHEET_MIB} MiB")
    # Ids and ratings are plain ASCII, so the other columns' encoding and quotes do not matter.
    file = DelimitedFile(
        path, names, lambda row: is_first(_plain(row)), MAX_SHEET_MIB, strict=False
    )
    return _plain(file.header), enumerate((_plain(row) for _, row in file), file.header_line + 1)


def _plain(cells: list[str]) -> list[str]:
    return [cell.strip().lower() for cell in cells]


def _check_id(id: str, form: Form, place: str) -> None:
    parts = _ID.fullmatch(id)
    if not parts or parts["form"] != form.name:
        raise PageqaError(f"{place}: {id!r:.60} is not an id from the {form.name} sheet")
    require_known_version(int(parts["version"]), SHEET_VERSION, place)


def read_rating(text: str, scale: range, place: str) -> int:
    if scale == CHOICE:
        choice = text.removeprefix("group ").replace("none", "neither")
        if choice in CHOICES:
            return CHOICES[choice]
        raise PageqaError(f"{place}: {text!r:.30} is not A, B, both or neither")
    if scale == YES_OR_NO and text in WORDS:
        return WORDS[text]
    number = _WHOLE_NUMBER.fullmatch(text)
    if number and int(number[1]) in scale:
        return int(number[1])
    wanted = "yes or no" if scale == YES_OR_NO else f"a whole number from 1 to {scale[-1]}"
    raise PageqaError(f"{place}: {text!r:.30} is not {wanted}")
