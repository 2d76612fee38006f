"""What a shop has of its own to learn from: past answers, and the check sheets that it rated."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow.parquet as pq

from pipeline.answering.backtest import marked_rows
from pipeline.answering.changes import answer_key
from pipeline.corpus.held_out import split_of
from pipeline.corpus.sources import Kind
from pipeline.corpus.tables.cells import as_text
from pipeline.facts import Fact, Source
from pipeline.grounding.verdicts import opening_verdict
from pipeline.io.arrow import rows_of
from pipeline.reader.labels import SIDES, Label
from pipeline.reader_training.cases import DOES_NOT_SETTLE, RATED, SETTLES, Case
from pipeline.store.settings import Settings
from pipeline.store.sources import ingest_source

TABLE_SUFFIXES = (".csv", ".tsv", ".jsonl", ".parquet", ".gz")
ANSWER_COLUMNS = ("asin", "question", "answer", "left_out")
NO_VALIDATION = (15, 0)  # A lone fact is too unlike a store's many to choose a threshold on.


def past_answers(source: Path, params: Settings) -> Iterator[Fact]:
    """From each folder that has a table of answers, or Amazon's file of them."""
    tables_in = (path for path in source.rglob("answers.*") if path.suffix in TABLE_SUFFIXES)
    files = [*tables_in, *source.rglob("QA_*.json"), *source.rglob("QA_*.json.gz")]
    for folder in sorted({path.parent for path in files}):
        with TemporaryDirectory() as scratch:
            tables = ingest_source(str(folder), None, params, Path(scratch))
            for table in (pq.read_table(each.table) for each in tables if each.kind is Kind.QA):
                for asin, question, text, left_out in rows_of(table, *ANSWER_COLUMNS):
                    if text and not left_out:
                        yield Fact(text, Source.ANSWER.value, asin=asin, question=question)


def rated_cases(source: Path) -> Iterator[Case]:
    """A mark is on the whole answer, so only one that rests on a single fact labels that fact."""
    rows = {}
    for path in sorted([*source.rglob("check.csv"), *source.rglob("check[!a-z]*.csv")]):
        # A rating is carried from sheet to sheet. It counts once, and check.csv's is the latest.
        for row in marked_rows(path, "product", "question", "answer", "cited"):
            rows[answer_key(row), *row.cited] = row
    for row in rows.values():
        if len(row.cited) != 1:
            continue
        if side := opening_verdict(row.cells["answer"]):
            allowed = tuple(each for each in Label if (each == SIDES[side]) == row.is_right)
        else:
            allowed = SETTLES if row.is_right else DOES_NOT_SETTLE
        asin, question = row.product, as_text(row.cells["question"])
        yield Case(RATED, split_of(asin, NO_VALIDATION), question, row.cited, [allowed], asin)
