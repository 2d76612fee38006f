import shutil

import pytest
from typer.testing import CliRunner

from pageqa.cli import app
from pipeline.corpus.sources import Kind, published_path
from pipeline.errors import PageqaError
from pipeline.presets import DEMO_PARAMS
from tests.builders import find_data, params_with


@pytest.mark.parametrize(
    ("data", "name"),
    [
        ({}, "Baby.json.gz"),
        ({}, "Baby.json"),
        ({}, "amazon_v2/categoryFiles/Baby.json.gz"),
        ({"five_core": True}, "Baby_5.json.gz"),
        ({"release": 2014}, "reviews_Baby.json.gz"),
        ({"release": 2023}, "Baby.jsonl.gz"),
    ],
)
def test_reviews_are_found_by_their_published_names(tmp_path, data, name):
    path = tmp_path / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch()
    (tmp_path / published_path(Kind.META, "Baby", params_with(data=data).data).name).touch()
    reader, found = find_data(tmp_path, is_only_category=False, data=data)
    assert (reader, found.files[Kind.REVIEWS]) == ("amazon", [path])
    assert "has no QA_Baby.json.gz" in found.no_questions


def test_what_is_missing_is_named(tmp_path):
    data = params_with().data
    with pytest.raises(PageqaError, match=r"data.source: .*nowhere is not a folder"):
        find_data(tmp_path / "nowhere")
    with pytest.raises(PageqaError, match=r"(?s)no data for Baby.*Baby\.json\.gz.*answers\.csv"):
        find_data(tmp_path)
    (tmp_path / "Baby.json.gz").touch()
    with pytest.raises(PageqaError, match=r"has no meta_Baby\.json\.gz"):
        find_data(tmp_path)
    with pytest.raises(PageqaError, match=r"data\.five_core"):
        published_path(
            Kind.REVIEWS, "Baby", data.model_copy(update={"release": 2023, "five_core": True})
        )


def test_a_single_answer_file_is_no_stand_in(tmp_path):
    (tmp_path / "qa_Baby.json.gz").touch()
    if (tmp_path / "QA_Baby.json.gz").exists():
        pytest.skip("this file system ignores case, so ingest tells them apart")
    for name in ("Baby.json.gz", "meta_Baby.json.gz"):
        (tmp_path / name).touch()
    assert "no user ids or votes. Get QA_Baby.json.gz" in find_data(tmp_path)[1].no_questions


def test_several_categories_of_your_own_each_need_a_folder(tmp_path):
    (tmp_path / "answers.csv").touch()
    with pytest.raises(PageqaError, match="each needs a folder"):
        find_data(tmp_path, is_only_category=False)
    (tmp_path / "Baby").mkdir()
    (tmp_path / "Baby/answers.tsv").touch()
    _, found = find_data(tmp_path, is_only_category=False)
    assert found.files[Kind.QA] == [tmp_path / "Baby/answers.tsv"]


@pytest.mark.parametrize(
    ("preset", "files", "lack"),
    [
        ("games", [], "no data for Video_Games"),
        ("games", ["Video_Games.json.gz"], "no meta_Video_Games.json.gz"),
        ("games", ["Video_Games.json.gz", "meta_Video_Games.json.gz"], "no QA_Video_Games.json.gz"),
        ("games", ["answers.csv"], None),
        ("pqa", ["ePQA/dev.csv"], "but not hetPQA"),
        ("magazines", ["answers.csv"], "nor a search benchmark"),
    ],
)
def test_a_preset_says_at_once_what_its_folder_lacks(tmp_path, monkeypatch, preset, files, lack):
    monkeypatch.chdir(tmp_path)
    shutil.copy(DEMO_PARAMS, "params.yaml")
    (tmp_path / "data/ePQA" if preset == "pqa" else tmp_path / "data").mkdir(parents=True)
    for name in files:
        (tmp_path / "data" / name).touch()
    said = CliRunner().invoke(app, ["preset", preset, "--source", "data"]).stderr
    assert lack in said if lack else "warning" not in said
