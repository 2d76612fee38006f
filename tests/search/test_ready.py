import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.corpus.sources import Kind
from pipeline.errors import PageqaError
from pipeline.search.benchmark.building import describe
from pipeline.search.runs import Evaluator
from tests.builders import find_data
from tests.search.worlds import READY, ready, write_ready


def content(benchmark):
    links = {
        name: (it.values.tolist(), it.lengths.tolist()) for name, it in benchmark.links.items()
    }
    qrels = [Evaluator(benchmark, split).qrels for split in benchmark.purchases]
    return links, qrels, benchmark.names["user"], benchmark.names["item"], benchmark.names["query"]


def test_names_links_and_judgements_are_read(tiny):
    assert tiny.names["brand"] == ["Acme", "", "AT&T"]
    assert tiny.names["item"][-1] == "0123456789"
    assert [tiny.links["brand"][item].tolist() for item in range(5)] == [[0], [0], [2], [], []]
    assert Evaluator(tiny, "test").qrels == {"U0_2": {"I3": 1}, "U1_2": {"I3": 1}}
    sizes = {split: size["purchases"] for split, size in describe(tiny)["splits"].items()}
    assert (sizes, tiny.has_text) == ({"train": 5, "valid": 1, "test": 2}, False)


@pytest.mark.parametrize(
    "options",
    [
        {"suffix": ".gz"},
        {"resave": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig")},
        {"resave": lambda text: (text.replace("\n", " \n") + "\n\n").encode()},
        {"train": READY["train.qrels"].replace(" ", "\t") * 2 + "U1_1 Q0 I1 0"},
    ],
)
def test_files_saved_another_way_read_the_same(tmp_path, tiny, options):
    assert content(ready(tmp_path / "other", **options)) == content(tiny)


def test_a_test_query_with_a_training_querys_words_is_counted(tmp_path):
    benchmark = ready(tmp_path, query_text="phone case\nphone cable\nCases, phones")
    assert describe(benchmark)["splits"]["test"]["queries_seen_in_training"] == 1


def test_a_purchase_in_both_splits_is_not_trained_on(tmp_path, tiny):
    leaky = ready(tmp_path / "leaky", train=READY["train.qrels"] + "U0_0 0 I3 1\n")
    assert (content(leaky), leaky.summary["dropped"]) == (content(tiny), {"also_in_test": 1})


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"test": "U9_2 0 I3 1"}, r"test.qrels:1: 'U9' is not in users.txt"),
        ({"test": "\nU0_2 0 I9 1"}, r"test.qrels:2: 'I9' is not in product.txt"),
        ({"test": "U0_3 0 I3 1"}, r"test.qrels:1: '3' is not a line of query_text.txt"),
        ({"test": "U0_2,0,I3,1"}, r"test.qrels:1: not of the form"),
        ({"test": "U0_2 0 I3 0"}, "holds no relevant item"),
        ({"brand_p_b": "0\n0\n"}, "has 2 lines for 5 products"),
        ({"brand_p_b": "0\n-1\n\n\n\n"}, r"brand_p_b.txt:2: '-1' is not a line of brand.txt"),
        ({"users": "U0\nU1\nU0\n"}, r"users.txt:3: 'U0' is listed twice"),
        ({"product": "I0\n\nI2\n"}, r"product.txt:2: is blank"),
        ({"query_text": "case\nthe 360\nred"}, r"query_text.txt:2: 'the 360' has no word"),
        ({"users": ""}, "users.txt is empty"),
        ({"resave": lambda text: text.encode("utf-16")}, r"users.txt:1: not UTF-8"),
    ],
)
def test_a_fault_is_named_with_its_line(tmp_path, changes, message):
    with pytest.raises(PageqaError, match=message):
        ready(tmp_path, **changes)


@given(st.sampled_from(sorted(READY)), st.text("U01I_ \n-²é", max_size=30))
def test_any_text_in_any_file_gives_a_benchmark_or_a_message(tmp_path, name, text):
    try:
        benchmark = ready(tmp_path, **{name.split(".")[0]: text})
    except PageqaError as error:
        assert str(tmp_path) in str(error) or "validation" in str(error)
    else:
        assert describe(benchmark)["splits"]["test"]["topics"] > 0


def test_the_layout_is_recognised_and_a_missing_file_named(tmp_path):
    reader, found = find_data(write_ready(tmp_path, suffix=".gz"))
    assert (reader, len(found.files[Kind.META])) == ("benchmark", len(READY))
    (tmp_path / "brand.txt.gz").unlink()
    with pytest.raises(PageqaError, match=r"qrels, but not brand\.txt"):
        find_data(tmp_path)
