import pytest
from hypothesis import given
from hypothesis import strategies as st
from rank_bm25 import BM25Plus

from pipeline import parallel
from pipeline.corpus import ingest, lines
from pipeline.dataset import posts, shards
from pipeline.dataset.bm25 import Ranker
from tests.builders import answer, asked, filler, prepare, review

WORDS = st.lists(st.sampled_from("abcdefg"), min_size=1, max_size=8)


@pytest.mark.parametrize(
    ("snippets", "query", "order"),
    [
        (["nice colour", "battery lasts"], "battery", [1, 0]),
        (["usb hub", "usb cable", "usb cable"], "cable", [1, 2, 0]),
        (["b", "a", "c"], "unheard", [0, 1, 2]),
        (["b", "a"], "", [0, 1]),
        ([], "cable", []),
        (["", ""], "cable", []),
        (["", "hub", "cable"], "cable", [2, 1]),
    ],
)
def test_ranking(snippets, query, order):
    assert Ranker([text.split() for text in snippets], {query}).rank(query.split()) == order


@given(st.lists(WORDS, min_size=1, max_size=12), WORDS, st.sets(st.integers(1, 11)))
def test_ranking_equals_a_full_index_of_the_visible_snippets(snippets, query, hidden):
    visible = [place for place in range(len(snippets)) if place not in hidden]
    scores = BM25Plus([snippets[place] for place in visible]).get_scores(query)
    expected = sorted(visible, key=lambda place: -scores[visible.index(place)])
    hidden = [place for place in hidden if place < len(snippets)]
    assert Ranker(snippets, set(query)).rank(query, hidden) == expected


def test_the_top_snippets_are_distinct_and_ignore_stop_words(tmp_path):
    texts = ["Is it the one?", "A cable", "A cable", "Long cable here", "Other"]
    reviews = [review("P", text, f"R{n}") for n, text in enumerate(texts)]
    qa = [asked("P", "Is it the long CABLE?", answer("Yes")), *filler(3)]
    examples, _ = prepare(tmp_path, qa, reviews, retrieve={"facts": 3})
    assert examples[0]["facts"] == ["Long cable here", "A cable", "Is it the one?"]


def test_blocks_shards_and_workers_change_nothing(tmp_path, monkeypatch):
    qa = [asked(f"P{n % 5}", f"Word{n % 7} {n}?", answer(f"A{n}", f"U{n % 4}")) for n in range(30)]
    reviews = [review(f"P{n % 6}", f"word{n % 7} text {n}", f"U{n % 9}") for n in range(100)]
    expected = prepare(tmp_path, qa, reviews)
    for module, name, value in [
        (lines, "BLOCK_BYTES", 500),
        (ingest, "ROW_GROUP_BYTES", 500),
        (shards, "BUFFER_BYTES", 500),
        (posts, "MIN_SHARDS", 3),
        (parallel, "core_count", lambda: 3),
    ]:
        monkeypatch.setattr(module, name, value)
    assert prepare(tmp_path, qa, reviews) == expected
