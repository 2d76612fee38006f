import pytest
from hypothesis import given
from hypothesis import strategies as st
from rank_bm25 import BM25Plus

from pipeline import parallel
from pipeline.corpus import ingest, lines
from pipeline.dataset import posts, shards
from pipeline.errors import PageqaError
from pipeline.retrieval.base import Retriever, SearchQuery, Snippet, best_facts, best_snippets
from pipeline.retrieval.bm25 import Bm25
from pipeline.retrieval.params import RetrieveParams
from tests.builders import answer, asked, filler, prepare, review

WORDS = st.lists(st.sampled_from("abcdefg"), min_size=1, max_size=8)


@pytest.mark.parametrize(
    ("snippets", "query", "order"),
    [
        (["nice colour", "battery lasts"], "battery", [1, 0]),
        (["usb hub", "usb cable", "usb cable"], "cable", [1, 0]),
        (["b", "a", "c"], "unheard", [0, 1, 2]),
        (["b", "a"], "", [0, 1]),
        ([], "cable", []),
        (["", ""], "cable", []),
        (["", "hub", "cable"], "cable", [2, 1]),
    ],
)
def test_ranking(snippets, query, order):
    numbered = [Snippet(str(place), text) for place, text in enumerate(snippets)]
    best = best_snippets(Bm25(None), SearchQuery(query, tuple(query.split())), numbered, 9)
    assert [int(snippet.text) for snippet in best] == order


@given(st.lists(WORDS, min_size=1, max_size=12), WORDS)
def test_scores_equal_rank_bm25s_to_the_last_bit(snippets, query):
    ours = [Snippet("", " ".join(words)) for words in snippets]
    scores = Bm25(None).score(SearchQuery("", tuple(query)), ours)
    assert scores.tolist() == BM25Plus(snippets).get_scores(query).tolist()


def test_a_retriever_never_sees_a_hidden_post(tmp_path, monkeypatch):
    def score(self, query, snippets):
        assert "My own answer to it" not in [snippet.text for snippet in snippets]
        return [len(snippet.text) for snippet in snippets]

    monkeypatch.setattr(Bm25, "score", score)
    reviews = [review("P", text, "U1") for text in ("Short", "My own answer to it", "Longer one")]
    qa = [asked("P", "Is it?", answer("My own answer to it")), *filler(9)]
    examples, _ = prepare(tmp_path, qa, reviews)
    assert examples[0]["split"] == "train"
    assert examples[0]["facts"] == examples[0]["history"] == ["Longer one", "Short"]


@pytest.mark.parametrize("scores", [[1], [1, float("nan")], None])
def test_a_retriever_must_score_each_snippet(monkeypatch, scores):
    monkeypatch.setattr(Bm25, "score", lambda *_: scores)
    with pytest.raises(PageqaError, match=r"Bm25\.score must give a number for each"):
        Bm25(None).rank(SearchQuery("", ()), [Snippet("a", "a"), Snippet("b", "b")])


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


def test_a_reranker_reorders_only_the_retrievers_best_candidates():
    class Longest(Retriever):
        def score(self, query, snippets):
            return [snippet.length for snippet in snippets]

    snippets = [Snippet(text, text) for text in ("red", "a red lamp", "so red", "x y z w", "red")]
    params = RetrieveParams(facts=2, history=0, candidates=3)
    found = best_facts(Bm25(None), Longest(None), SearchQuery("", ("red",)), snippets, params)
    assert [snippet.text for snippet in found] == ["a red lamp", "so red"]
