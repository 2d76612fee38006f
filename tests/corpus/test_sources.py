import pytest

from pipeline.corpus.sources import Kind, find_in_folder, published_path
from pipeline.errors import PageqaError
from tests.builders import params_with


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
    assert find_in_folder(tmp_path, Kind.REVIEWS, "Baby", params_with(data=data).data) == path


def test_what_is_missing_is_named(tmp_path):
    data = params_with().data
    with pytest.raises(PageqaError, match=r"data.source: .*nowhere is not a folder"):
        find_in_folder(tmp_path / "nowhere", Kind.QA, "Baby", data)
    with pytest.raises(PageqaError, match=r"has no meta_Baby\.json\.gz"):
        find_in_folder(tmp_path, Kind.META, "Baby", data)
    with pytest.raises(PageqaError, match=r"data\.five_core"):
        published_path(
            Kind.REVIEWS, "Baby", data.model_copy(update={"release": 2023, "five_core": True})
        )


def test_a_single_answer_file_is_no_stand_in(tmp_path):
    (tmp_path / "qa_Baby.json.gz").touch()
    if (tmp_path / "QA_Baby.json.gz").exists():
        pytest.skip("this file system ignores case, so ingest tells them apart")
    with pytest.raises(PageqaError, match=r"no user ids or votes. Get QA_Baby.json.gz"):
        find_in_folder(tmp_path, Kind.QA, "Baby", params_with().data)
