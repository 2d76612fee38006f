"""A training pair, and the file of them."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from pipeline.facts import Fact
from pipeline.reader.labels import Label


class Pair(NamedTuple):
    question: str
    text: str
    past_question: str
    dataset: str
    share: float  # Of the epochs that it is in.
    # The loss is minus the log chance that its label is `allowed`, given that it is `among` these.
    allowed: tuple[Label, ...]
    among: tuple[Label, ...] = tuple(Label)

    @classmethod
    def of(
        cls, question: str, fact: Fact, allowed: tuple[Label, ...], dataset: str, share: float
    ) -> "Pair":
        return cls(question, fact.text, fact.question, dataset, share, allowed)

    @property
    def fact(self) -> Fact:
        return Fact(self.text, question=self.past_question)


def write_pairs(path: Path, pairs: Iterable[Pair]) -> None:
    pq.write_table(pa.Table.from_pylist([pair._asdict() for pair in pairs]), path)


def read_pairs(path: Path) -> list[Pair]:
    return [Pair(**row) for row in pq.read_table(path).to_pylist()]
