"""Readers of a user's own, through the two base classes made for them."""

from datetime import date

import pyarrow.parquet as pq
import pytest

from pipeline.corpus.readers.base import Found, find_source
from pipeline.corpus.readers.rows import ExampleReader, RowReader, SplitExample
from pipeline.corpus.readers.tables import OwnTables
from pipeline.corpus.sources import SPLITS, Kind
from pipeline.dataset.chunking import chunk
from pipeline.dataset.presplit import select_presplit
from pipeline.errors import PageqaError
from pipeline.retrieval.bm25 import Bm25
from pipeline.retrieval.examples import retrieve
from tests.builders import params_with

PARAMS = params_with(retrieve={"facts": 1})


class Posts(RowReader):
    def find(self, folder, category):
        return Found({Kind.REVIEWS: [folder / "answers.csv"]})

    def rows(self, kind, files):
        row = {"asin": 7, "text": "Good.<br>Cheap.", "user_id": "U", "date": "2024-06-05"}
        return [row, row, row | {"text": ""}]


class Labelled(ExampleReader):
    def find(self, folder, category):
        return None

    def examples(self, files, limits):
        for line, split in enumerate(SPLITS):
            example = SplitExample(split, line, f"Q{line}?", "Yes.", ["A.", "B."], [], [0, 2])
            yield example._replace(**self.params)


def test_a_later_reader_is_asked_first(tmp_path):
    (tmp_path / "answers.csv").touch()
    readers = {"tables": OwnTables(None), "posts": Posts(None), "labelled": Labelled({})}
    assert find_source(readers, tmp_path, "Shop", True)[0] == "posts"


def test_rows_are_cleaned_and_counted_as_a_table_is(tmp_path):
    counts = Posts(None).read(Kind.REVIEWS, [tmp_path], tmp_path / "rows", PARAMS.ingest)
    assert counts["dropped"] == {"malformed": 0, "no_text": 1, "duplicate": 1}
    (row,) = pq.read_table(tmp_path / "rows").to_pylist()
    assert (row["asin"], row["text"], row["day"]) == ("7", "Good. Cheap.", date(2024, 6, 5))


def test_labels_reach_the_examples_beside_the_texts_that_they_are_of(tmp_path):
    rows, posts, snippets = (tmp_path / name for name in ("rows", "posts", "snippets"))
    Labelled({}).read(Kind.QA, [rows], rows, PARAMS.ingest)
    examples = chunk(select_presplit(rows, posts)[0], posts, snippets, 50)
    row = retrieve(examples, snippets, Bm25(Bm25.Params()), PARAMS.retrieve).to_pylist()[0]
    assert (row["facts"], row["candidates"], row["labels"]) == (["A."], ["A.", "B."], [0, 2])


@pytest.mark.parametrize(
    ("change", "message"),
    [({"labels": [1]}, "one label for each fact"), ({"split": "dev"}, "'dev' is not train")],
)
def test_a_bad_example_is_named(tmp_path, change, message):
    with pytest.raises(PageqaError, match=f"example 0: .*{message}"):
        Labelled(change).read(Kind.QA, [tmp_path / "x"], tmp_path / "rows", PARAMS.ingest)
