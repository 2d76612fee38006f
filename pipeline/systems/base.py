"""What a system is. The `generate` stage, `Answerer` and exports all go through this."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq

from pipeline.layout import Paths
from pipeline.params import Section
from pipeline.runtime.progress import progress
from pipeline.systems.messages import Example, Question, Reply
from pipeline.training.params import RunSettings
from pipeline.training.resume import ResumePoint


def read_split(path: Path, split: str, folds: Collection[int] | None = None) -> dict[str, Example]:
    """By example id. `folds` keeps only the test examples in those folds."""
    rows = pq.read_table(path, filters=[("split", "=", split)]).to_pylist()
    kept = (row for row in rows if folds is None or row.get("fold") in folds)
    return {row["example_id"]: Example.of_row(row) for row in kept}


def read_folds(examples: Path) -> list[int]:
    """There are none unless the test set is for cross-validation."""
    if "fold" not in pq.read_schema(examples).names:
        return []
    return sorted(
        pq.read_table(examples, columns=["fold"])["fold"].drop_null().unique().to_pylist()
    )


@dataclass(frozen=True)
class TrainingData:
    label: str  # For a progress bar.
    seed: int
    paths: Paths  # For a system that reads prepared ids in place of the text.
    resume: ResumePoint  # For a system that takes long enough to need checkpoints.
    folds: Sequence[int] = ()  # The test folds that this fit may learn from.

    def train(self) -> list[Example]:
        examples = read_split(self.paths.examples, "train")
        if ids := self.ids_from_folds():
            test = read_split(self.paths.examples, "test", self.folds)
            examples |= {id: example for id, example in test.items() if id in ids}
            # In the order of their ids, which is random, so that any part is a fair sample.
            examples = dict(sorted(examples.items()))
        return list(examples.values())

    def ids_from_folds(self) -> set[str]:
        """Of the test examples that this fit may learn from."""
        if not self.folds:
            return set()
        names = pq.read_schema(self.paths.examples).names
        columns = [name for name in ("example_id", "fold", "kept_from") if name in names]
        return {
            row["example_id"]
            for row in pq.read_table(self.paths.examples, columns=columns).to_pylist()
            if {row["fold"], *row.get("kept_from", ())} <= set(self.folds)
        }

    def valid(self) -> list[Example]:
        return list(read_split(self.paths.examples, "valid").values())


@dataclass(frozen=True)
class TrainingLog:
    summary: dict[str, float] = field(default_factory=dict)  # These become DVC metrics.
    curve: list[dict[str, float]] = field(default_factory=list)  # Rows of the curve's CSV file.


class System:
    """Define `answer`, or `answer_many` to work in batches. To learn, add the next three."""

    Params: type[Section] = Section
    personalised = False  # Set it if answers depend on the history. That is then put to the test.
    quotes_only = False  # Its answers then take in overviews and the asker's own things too.
    cross_validated = False  # Set it to learn from test folds too, where the data has them.
    fits_all_folds = True  # Unset it to save a fit: the first fold's then answers new questions.

    def __init__(self, params: Any, run: RunSettings) -> None:
        self.params, self.run = params, run

    def answer(self, question: Question) -> Reply:
        raise NotImplementedError(f"{type(self).__name__} needs `answer` or `answer_many`")

    def answer_many(self, questions: Sequence[Question]) -> list[Reply]:
        return [self.answer(question) for question in questions]

    def fit(self, data: TrainingData) -> TrainingLog | None:
        return None

    def save(self, folder: Path) -> None:
        """Write what `fit` learnt."""

    def load(self, folder: Path) -> None:
        """Read it back. Answering is done by another instance, which was never fitted."""

    def save_fold(self, folder: Path) -> None:
        """For a fit without one test fold. It may leave out what every fit has in common."""
        self.save(folder)

    def load_fold(self, folder: Path) -> None:
        """Called after `load`."""
        self.load(folder)

    def answer_test_set(self, examples: Sequence[Example], label: str) -> list[Reply]:
        """Override this only to add a `reference_nll`, which needs the references."""
        questions, size = [example.question for example in examples], self.run.decode_batch_size
        replies: list[Reply] = []
        with progress(label, len(questions), "answer") as bar:
            for start in range(0, len(questions), size):
                replies += self.answer_many(questions[start : start + size])
                bar.update(len(replies) - bar.n)
        return replies

    def describe_topics(self, paths: Paths) -> dict[str, Any]:
        """For Table 9, as `decoding.topics.read_topics` gives them."""
        return {}
