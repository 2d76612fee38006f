"""The two easy ways to write a reader: yield posts, or yield examples that are already split."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow.parquet as pq

from pipeline.corpus.ingest import ingest_blocks
from pipeline.corpus.params.ingest import IngestParams, TablesParams
from pipeline.corpus.readers.base import Counts, Reader
from pipeline.corpus.records import PRESPLIT
from pipeline.corpus.sources import SPLITS, Kind
from pipeline.corpus.tables.rows import BLOCK_ROWS, table_rows
from pipeline.errors import PageqaError
from pipeline.io.arrow import table_from_rows


class RowReader(Reader):
    """Its rows are cleaned, checked and counted as those of a user's own tables are."""

    @abstractmethod
    def rows(self, kind: Kind, files: list[Path]) -> Iterable[dict[str, Any]]:
        """With the columns that docs/own-data.md gives for the table of this kind."""

    def read(
        self, kind: Kind, files: list[Path], destination: Path, limits: IngestParams
    ) -> Counts:
        numbered = enumerate(self.rows(kind, files), 1)
        blocks = iter(lambda: list(islice(numbered, BLOCK_ROWS)), [])
        read_row = partial(table_rows, kind, TablesParams())
        return ingest_blocks(files[0], kind, destination, limits, blocks, read_row)


class SplitExample(NamedTuple):
    split: str  # train, valid or test
    line: int  # Tells apart examples that are otherwise equal.
    question: str
    answer: str
    facts: list[str]  # Best first.
    history: list[str]
    labels: list[int] | None = None  # For each fact: 2 if it answers, 1 if it helps, or 0.
    sources: list[str] | None = None  # For each fact, a `Source`.
    written: list[str] | None = None  # The answer that a person wrote from each fact, or "".
    fold: int | None = None  # Of a test example, if the test set is for cross-validation.
    questions: list[str] | None = None  # For each fact, the question that it answered, or "".


class ExampleReader(Reader):
    """For a data set that comes split and with its evidence. `find` gives its files as QA's."""

    has_users = False

    @abstractmethod
    def examples(self, files: list[Path], limits: IngestParams) -> Iterator[SplitExample]: ...

    def read(
        self, kind: Kind, files: list[Path], destination: Path, limits: IngestParams
    ) -> Counts:
        examples = list(self.examples(files, limits))
        for example in examples:
            place = f"{files[0].parent}, example {example.line}"
            if example.split not in SPLITS:
                raise PageqaError(f"{place}: {example.split!r:.60} is not train, valid or test")
            for name, items in [
                ("label", example.labels),
                ("source", example.sources),
                ("written answer", example.written),
                ("question", example.questions),
            ]:
                if items is not None and len(items) != len(example.facts):
                    raise PageqaError(f"{place}: there must be one {name} for each fact")
        pq.write_table(table_from_rows(examples, PRESPLIT), destination)
        return {"lines": len(examples), "rows": len(examples), "dropped": {}}
