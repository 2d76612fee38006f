import pandas as pd
import pytest

from pipeline.corpus.held_out import EPQA_SHARES, split_of
from pipeline.corpus.params.ingest import IngestParams
from pipeline.corpus.readers.base import flat_names
from pipeline.corpus.readers.product_qa import ProductQa
from pipeline.corpus.sources import Kind
from pipeline.errors import PageqaError
from tests.labelled import write_labelled


def read(folder, seed=1):
    reader = ProductQa(ProductQa.Params(split={"seed": seed, "folds": 3}))
    files = reader.find(folder, "PQA").files[Kind.QA]
    copies = [folder / name for name in flat_names(files)]
    for path, copy in zip(files, copies, strict=True):
        copy.write_bytes(path.read_bytes())
    return list(reader.examples(copies, IngestParams(max_malformed=0, max_line_mib=1)))


@pytest.mark.parametrize("seed", range(3))
def test_folds_keep_a_product_together_and_out_of_training(tmp_path, seed):
    """The test products are those that the shipped reader never saw."""
    examples = read(write_labelled(tmp_path, 100), seed)
    unseen = [n for n in range(100) if split_of(f"P{n // 2}", EPQA_SHARES) == "test"]
    tested = [each for each in examples if each.split == "test"]
    assert [each.question for each in tested] == [f"does it fit model {n}?" for n in unseen]
    folds = [each.fold for each in tested]
    assert folds[::2] == folds[1::2] and set(folds) == {0, 1, 2}
    trained = {each.question for each in examples if each.split == "train"}
    assert sum("fit model" in question for question in trained) == 100 - len(unseen)
    assert "how big is train T1?" in trained
    assert ("how big is train P0?" in trained) == (0 not in unseen)


def test_a_question_keeps_its_labels_sources_and_written_answers(tmp_path):
    unanswerable, answerable = read(write_labelled(tmp_path))[:2]
    assert (unanswerable.answer, unanswerable.labels) == ("", [0, 0, 0])
    assert answerable.facts[:2] == ['color: { value:"N/A" }', "it does fit model 1."]
    assert (answerable.labels, answerable.sources) == ([0, 2, 0], ["attribute", "review", "answer"])
    assert (answerable.facts[2], answerable.questions) == (
        "sorry, no idea.",
        ["", "", "is box 1 red?"],
    )
    assert answerable.written == ["", answerable.answer, ""] and answerable.answer.startswith("Yes")


def test_a_whole_clone_keeps_its_own_split_less_the_test_products(tmp_path):
    examples = [each for each in read(write_labelled(tmp_path, whole=True)) if each.labels]
    counts = pd.Series(each.split for each in examples).value_counts().to_dict()
    assert counts == {"valid": 30, "train": 10, "test": 9}  # Questions 110 and 111 share a product.
    assert {each.fold for each in examples} == {None}


def test_a_file_saved_again_by_a_spreadsheet_reads_the_same(tmp_path):
    before, path = read(write_labelled(tmp_path)), tmp_path / "ePQA/dev.csv"
    table = pd.read_csv(path, keep_default_na=False).astype({"label": float})
    table.to_csv(path, sep=";", index=False, encoding="utf-8-sig", lineterminator="\r\n")
    assert read(tmp_path) == before


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"label"', '"grade"', "no column named label. It has"),
        ('"cqa"', '"blog"', "csv:4: the source is not one of"),
        ("\n1,", "\nn/a,", "csv:5: the qid 'n/a'"),
        ('"A",2', '"A",7', r"csv:6: the label '7'"),
    ],
)
def test_a_fault_is_named(tmp_path, old, new, message):
    path = write_labelled(tmp_path) / "ePQA/dev.csv"
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(PageqaError, match=message):
        read(tmp_path)


def test_a_missing_file_is_named(tmp_path):
    (write_labelled(tmp_path) / "hetPQA/answer_generation/dev.csv").unlink()
    with pytest.raises(PageqaError, match=r"but not hetPQA/answer_generation/dev\.csv"):
        read(tmp_path)
