"""How good the answers are on a shop's questions, and the sheet on which people mark them."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from scipy.stats import binomtest

from pipeline.answering.messages import MAX_QUESTION_CHARS, Answer, Query
from pipeline.answering.responder import Responder
from pipeline.answering.snippets import Withholds
from pipeline.answering.trained import Trained
from pipeline.answering.worksheets import id_cell
from pipeline.corpus.lines import MalformedError
from pipeline.corpus.tables.cells import as_id
from pipeline.corpus.tables.header import Header
from pipeline.corpus.tables.reading import Cells, read_table
from pipeline.dataset.answers import is_distinctive, text_key
from pipeline.dataset.copies import OwnAnswers
from pipeline.errors import PageqaError, require_known_version
from pipeline.facts import Fact, digest
from pipeline.grounding.verdicts import agreed_verdict, statement_of
from pipeline.ratings.forms import as_list
from pipeline.ratings.reading import SKIPPED, WORDS
from pipeline.runtime.progress import progress
from pipeline.store.reading import Store
from pipeline.store.settings import merged
from pipeline.training.params import RunSettings

THRESHOLDS = (0, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
SIDES = ("yes", "no")
SHEET_VERSION = 2
REPLIED_TO = "which replied to"  # The first citation's question. Older sheets lack it.
COLUMNS = (
    "id",
    "product",
    "question",
    "answer",
    "cited",
    REPLIED_TO,
    "customers answered",
    "right",
    # Version 1 lacks these, and the questions that had no answer at any threshold.
    "shown",
    "change",
    "earlier answer",
)
MAX_LINE_MIB = 8
MARKS = WORDS | {"1": 1, "0": 0, "1.0": 1, "0.0": 0, "right": 1, "wrong": 0}
# An id ends in the confidence, per cent. There it sways no rater, and no spreadsheet rewrites it.
_ID = re.compile(r"check-v(?P<version>\d{1,4})-\d+-(?:(?P<confidence>\d{1,3})|none)")


class Thread(NamedTuple):
    product: str
    question: str
    answers: list[str]  # Customers'. A question from a list has none.

    @property
    def verdict(self) -> str | None:
        return agreed_verdict(self.answers) if statement_of(self.question) else None

    def withholds(self) -> Withholds:
        """Its own answers, and any post that repeats most of one."""
        question = text_key(self.question)
        answers = OwnAnswers(set(filter(is_distinctive, map(text_key, self.answers))))

        def is_withheld(post: Fact) -> bool:
            is_in_thread = bool(post.question) and text_key(post.question) == question
            return is_in_thread or bool(answers.copied_by(text_key(post.text)))

        return is_withheld


class Trial(NamedTuple):
    thread: Thread
    answer: Answer

    def is_given_at(self, threshold: float) -> bool:
        confidence = self.answer.confidence
        has_text = not self.answer.abstained and bool(self.answer.answer)
        return has_text and (confidence is None or confidence >= threshold)


class Row(NamedTuple):
    percent: int | None  # The answer's confidence, if there is an answer.
    is_right: bool | None  # If it is rated.
    cells: Cells

    @property
    def product(self) -> str:
        try:
            return as_id(self.cells["product"]) or ""
        except MalformedError:  # A spreadsheet has rounded it.
            return str(self.cells["product"])

    @property
    def cited(self) -> list[Fact]:
        texts = filter(None, map(str.strip, self.cells["cited"].split("•")))
        return [Fact(text, question=self.cells.get(REPLIED_TO, "")) for text in texts]


def past_threads(store: Store, limit: int) -> list[Thread]:
    """A sample that stays much the same as the store grows. A limit of 0 takes them all."""
    rows = defaultdict(list)
    for product, question, answer in store.past_answers():
        if len(question) <= MAX_QUESTION_CHARS:
            rows[product, text_key(question)].append((question, answer))
    if not rows:
        raise PageqaError(
            f"{store.folder} has no past answers to take questions from. Give your own with "
            "--questions FILE: a table with the columns asin and question, or a text file with "
            "a question on each line and --asin."
        )
    sample = sorted(rows, key=lambda key: digest(*key))[: limit or None]
    return [Thread(key[0], rows[key][0][0], [answer for _, answer in rows[key]]) for key in sample]


def run_trials(trained: Trained, store: Store, threads: Sequence[Thread]) -> Iterator[Trial]:
    """Nothing is declined for want of confidence, so that one run serves every threshold."""
    if "grounded" in trained.params:
        trained = replace(trained, params=merged(trained.params, {"grounded": {"threshold": 0}}))
    responder = Responder(trained, lambda: store, RunSettings())
    for thread in progress("check", len(threads), "question", iterable=threads):
        query = Query(thread.question, thread.product)
        withholds = thread.withholds() if thread.answers else None
        yield Trial(thread, responder.answer_batch([query], withholds)[0])


def threshold_in_use(trained: Trained) -> float | None:
    return getattr(trained.load_system(RunSettings()), "threshold", None)


def by_threshold(trials: Sequence[Trial], in_use: float | None) -> list[dict[str, Any]]:
    """`in_use` is the store's own threshold, or None for a system that has none."""
    rows = []
    for threshold in [0] if in_use is None else sorted({*THRESHOLDS, in_use}):
        given = [trial for trial in trials if trial.is_given_at(threshold)]
        pairs = [(trial.answer.verdict, trial.thread.verdict) for trial in given]
        compared = [(ours, theirs) for ours, theirs in pairs if {ours, theirs} <= set(SIDES)]
        rows.append(
            {
                "threshold": threshold,
                "in_use": threshold == in_use,
                "answered": len(given),
                "coverage": len(given) / len(trials),
                "verdicts": len(compared),
                "agreement": share([ours == theirs for ours, theirs in compared]),
                "always_yes": share([theirs == "yes" for _, theirs in compared]),
            }
        )
    return rows


def share(hits: Sequence[bool]) -> dict[str, float] | None:
    """With Wilson's 95% interval."""
    if not hits:
        return None
    low, high = binomtest(sum(hits), len(hits)).proportion_ci(method="wilson")
    return {"mean": sum(hits) / len(hits), "low": float(low), "high": float(high)}


def row_of(number: int, trial: Trial, in_use: float) -> Row:
    thread, answer = trial
    cells = dict.fromkeys(COLUMNS, "")
    percent = None
    if trial.is_given_at(0):
        percent = 100 if answer.confidence is None else int(round(100 * answer.confidence, 6))
        cells["answer"] = answer.answer
        cells["cited"] = as_list([citation.text for citation in answer.citations])
        cells[REPLIED_TO] = "".join(citation.question or "" for citation in answer.citations[:1])
    cells |= {
        "id": f"check-v{SHEET_VERSION}-{number}-{'none' if percent is None else percent}",
        "product": id_cell(thread.product),
        "question": thread.question,
        "customers answered": as_list(thread.answers),
        "shown": "yes" if trial.is_given_at(in_use) else "no",
    }
    return Row(percent, None, cells)


def rated_by_threshold(path: Path) -> list[dict[str, Any]]:
    marks = marked_rows(path)
    if not marks:
        raise PageqaError(f"{path} has no yes or no under `right`")
    rows = []
    for threshold in THRESHOLDS:
        least = round(100 * threshold)
        given = [bool(mark.is_right) for mark in marks if (mark.percent or 0) >= least]
        rows.append({"threshold": threshold, "rated": len(given), "right": share(given)})
    return rows


def marked_rows(path: Path, *columns: str) -> list[Row]:
    """The answers that are rated."""
    rows = sheet_rows(path, *columns)
    return [row for row in rows if row.percent is not None and row.is_right is not None]


def sheet_rows(path: Path, *columns: str) -> list[Row]:
    """`columns` are needed too, beside the id and the mark."""
    needed = ["id", "right", *columns]
    header = Header({name: name for name in [*needed, REPLIED_TO, "shown"]}, needed, None)
    rows, rated_ids = [], set()
    for number, cells in read_table(path, header, "utf-8", MAX_LINE_MIB):
        cells = {name: "" if cell is None else str(cell) for name, cell in cells.items()}
        id, mark = (cells[name].strip().lower() for name in ("id", "right"))
        parts, is_rated = _ID.fullmatch(id), mark not in SKIPPED
        if not parts and not (is_rated and id.startswith("check")):  # Such as a row of totals.
            continue
        if not parts or (is_rated and id in rated_ids):
            raise PageqaError(f"{path}:{number}: the id {id!r:.60} was changed or repeated")
        require_known_version(int(parts["version"]), SHEET_VERSION, path)
        if is_rated and mark not in MARKS:
            raise PageqaError(f"{path}:{number}: `right` takes yes or no, not {mark!r:.60}")
        rated_ids |= {id} if is_rated else set()
        percent = int(parts["confidence"]) if parts["confidence"] else None
        rows.append(Row(percent, bool(MARKS[mark]) if is_rated else None, cells))
    return rows
