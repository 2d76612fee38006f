"""A new check sheet beside the earlier ones: the ratings that still hold, and what has changed."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from pipeline.answering.backtest import COLUMNS, MARKS, Row, sheet_rows
from pipeline.answering.worksheets import is_unfilled, write_worksheet
from pipeline.dataset.answers import text_key
from pipeline.io.files import staged
from pipeline.store.ids import product_key, question_key

# The worst news first.
CHANGES = (
    RIGHT_DECLINED := "was right, now declined",
    RIGHT_CHANGED := "was right, has changed",
    DECLINED := "newly declined",
    ANSWERED := "newly answered",
    WRONG_CHANGED := "was wrong, has changed",
    CHANGED := "changed",
    NEW := "new question",
)
# Any new review may move these numbers, which a rater cannot check.
_COUNT = re.compile(r"In the \d+ posts read, [\w ]{1,100}\.")


def asked_key(row: Row) -> tuple[str, str]:
    return product_key(row.product), question_key(row.cells["question"])


def answer_key(row: Row) -> tuple[str, str, str]:
    answer = " ".join(row.cells["answer"].split())
    return *asked_key(row), text_key(_COUNT.sub("", answer))


def earlier_rows(sheet: Path, other: Path | None) -> list[Row]:
    """Oldest first: those that were put aside, the sheet's own, and the `other` sheet's."""
    own = [*_put_aside(sheet).values(), *filter(Path.exists, [sheet])]
    paths = [*own, *filter(None, [other])]
    return [row for path in paths for row in sheet_rows(path, "product", "question", "answer")]


def compared(rows: Sequence[Row], earlier: Sequence[Row], in_use: float) -> Iterator[Row]:
    rated = [row for row in earlier if row.is_right is not None]
    ratings = {answer_key(row): row.is_right for row in rated}
    last, last_rated = ({asked_key(row): row for row in each} for each in (earlier, rated))
    for row in rows:
        key, is_right = asked_key(row), ratings.get(answer_key(row))
        # Until its new answer is rated, a question is compared with the answer that was.
        before = last_rated[key] if is_right is None and key in last_rated else last.get(key)
        cells = dict(row.cells)
        if before:
            before = before._replace(is_right=ratings.get(answer_key(before)))
            cells["change"] = _change(before, row, in_use)
            if cells["change"] and _is_shown(before, in_use):
                cells["earlier answer"] = before.cells["answer"]
        elif earlier:
            cells["change"] = NEW
        cells["right"] = {True: "yes", False: "no", None: ""}[is_right]
        yield Row(row.percent, is_right, cells)


def save_sheet(path: Path, rows: Sequence[Row]) -> Path | None:
    """Return the new name of the sheet that was there, if anyone had written in it."""
    aside = None
    with staged(path) as draft:
        write_worksheet(draft, COLUMNS, (row.cells for row in rows))
        is_other = path.exists() and path.read_bytes() != draft.read_bytes()
        if is_other and not is_unfilled(path, COLUMNS, ["right"]):
            number = max(_put_aside(path), default=0) + 1
            aside = path.rename(path.with_name(f"{path.stem}.{number:03}{path.suffix}"))
    return aside


def _put_aside(sheet: Path) -> dict[int, Path]:
    name = re.compile(rf"{re.escape(sheet.stem)}\.([0-9]{{3,}}){re.escape(sheet.suffix)}")
    found = filter(None, (name.fullmatch(path.name) for path in sheet.parent.glob("*")))
    return dict(sorted((int(each[1]), sheet.with_name(each[0])) for each in found))


def _change(before: Row, now: Row, in_use: float) -> str:
    """In what shoppers get."""
    was_shown, is_shown = _is_shown(before, in_use), _is_shown(now, in_use)
    if was_shown and not is_shown:
        return RIGHT_DECLINED if before.is_right else DECLINED
    if is_shown and not was_shown:
        return ANSWERED
    if not is_shown or answer_key(before) == answer_key(now):
        return ""
    return {True: RIGHT_CHANGED, False: WRONG_CHANGED, None: CHANGED}[before.is_right]


def _is_shown(row: Row, in_use: float) -> bool:
    """A sheet of version 1 does not say, so today's threshold stands in for that day's."""
    by_threshold = row.percent is not None and row.percent >= int(round(100 * in_use, 6))
    return bool(MARKS.get(row.cells.get("shown", "").strip().lower(), by_threshold))
