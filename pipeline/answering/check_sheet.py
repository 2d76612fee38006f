"""The sheet on which people mark each answer as right or wrong."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pipeline.answering.backtest import THRESHOLDS, Trial, share
from pipeline.corpus.tables.reading import Header, read_table
from pipeline.errors import PageqaError
from pipeline.io.delimited import write_csv
from pipeline.ratings.reading import SKIPPED, WORDS
from pipeline.ratings.sheets import as_list

SHEET_VERSION = 1
COLUMNS = ("id", "product", "question", "answer", "cited", "customers answered", "right")
MAX_LINE_MIB = 8
MARKS = WORDS | {"1": 1, "0": 0, "1.0": 1, "0.0": 0, "right": 1, "wrong": 0}
# An id ends in the confidence, per cent. There it sways no rater, and no spreadsheet rewrites it.
_ID = re.compile(r"check-v(?P<version>\d{1,4})-\d+-(?P<confidence>\d{1,3})")


def write_check_sheet(path: Path, trials: Sequence[Trial]) -> None:
    rows: list[Sequence[str]] = [COLUMNS]
    for number, (thread, answer) in enumerate(trial for trial in trials if trial.is_given_at(0)):
        percent = 100 if answer.confidence is None else int(round(100 * answer.confidence, 6))
        cited = as_list([citation.text for citation in answer.citations])
        shown = [thread.product, thread.question, answer.answer, cited, as_list(thread.answers)]
        rows.append([f"check-v{SHEET_VERSION}-{number + 1}-{percent}", *shown, ""])
    # Excel takes a file for UTF-8 only if it starts with a byte order mark.
    write_csv(path, rows, "utf-8-sig")


def rated_by_threshold(path: Path) -> list[dict[str, Any]]:
    marks = _read_marks(path)
    rows = []
    for threshold in THRESHOLDS:
        given = [is_right for percent, is_right in marks if percent >= round(100 * threshold)]
        rows.append({"threshold": threshold, "rated": len(given), "right": share(given)})
    return rows


def _read_marks(path: Path) -> list[tuple[int, bool]]:
    header = Header({"id": "id", "right": "right"}, ["id", "right"], None)
    marks = {}
    for number, cells in read_table(path, header, "utf-8", MAX_LINE_MIB):
        id, mark = (str(cells[name]).strip().lower() for name in ("id", "right"))
        if mark in SKIPPED or not id.startswith("check"):  # Not rated, or a row of totals.
            continue
        parts = _ID.fullmatch(id)
        if not parts or id in marks:
            raise PageqaError(f"{path}:{number}: the id {id!r:.60} was changed or repeated")
        if int(parts["version"]) > SHEET_VERSION:
            raise PageqaError(f"{path} needs a newer pageqa")
        if mark not in MARKS:
            raise PageqaError(f"{path}:{number}: `right` takes yes or no, not {mark!r:.60}")
        marks[id] = int(parts["confidence"]), bool(MARKS[mark])
    if not marks:
        raise PageqaError(f"{path} has no yes or no under `right`")
    return list(marks.values())
