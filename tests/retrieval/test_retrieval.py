from itertools import compress

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.corpus import ingest, lines
from pipeline.dataset import posts, shards
from pipeline.dataset.chunking import query_of, snippets_of
from pipeline.errors import PageqaError
from pipeline.facts import Fact
from pipeline.retrieval import bm25 as bm25_module
from pipeline.retrieval.base import (
    Retriever,
    Search,
    SearchQuery,
    Snippet,
    best_facts,
    best_snippets,
)
from pipeline.retrieval.params import RetrieveParams
from pipeline.retrieval.plain_bm25 import PlainBm25
from pipeline.runtime import parallel
from pipeline.systems.messages import Example
from pipeline.text.tokens import tokens_of
from tests import builders
from tests.builders import answer, asked, bm25, filler, params_with, prepare, prepare_table, review

WORDS = st.lists(st.sampled_from([*"ab.电池", "last", "lasts", "n't"]), min_size=1, max_size=8)


class Longest(Retriever):
    def score(self, query, snippets):
        assert "My own answer to it" not in [snippet.text for snippet in snippets]
        return [snippet.length for snippet in snippets]


def best(retriever, terms, snippets, count=9):
    search = Search.of_all(SearchQuery("", tuple(terms)), snippets)
    return [each.text for each in next(best_snippets(retriever, [search], snippets, count))]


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
    numbered = [Snippet(str(place), tokens=text) for place, text in enumerate(snippets)]
    for retriever in (bm25(), PlainBm25(bm25().params)):
        assert list(map(int, best(retriever, query.split(), numbered))) == order


@pytest.mark.parametrize(
    ("stemmer", "question", "other", "wanted"),
    [
        (
            "english",
            "How long do the batteries last?",
            "Nice colour.",
            "The battery lasted a week.",
        ),
        ("english", "Is it loud?", "Nice colour.", "Works.loudly though."),
        ("english", "A 3.5 jack?", "Takes 5 or 3.", "It is the 3.5 kind of plug."),
        ("russian", "Какой АККУМУЛЯТОР?", "Красивый цвет.", "Аккумулятора хватает на неделю."),
        ("french", "Quelle autonomie ?", "Belle couleur.", "L'autonomie est bonne."),
        (None, "Est-il tre\u0300s cher ?", "Joli.", "Très bon."),
        (None, "ＵＳＢ?", "Nice.", "Has USB."),
        (None, "这个灯的电池能用多久", "颜色很好看。", "电池可以用九个小时。"),
        ("english", "这个灯的电池能用多久", "这个灯的颜色很好看。", "电池可以用九个小时。"),
        (None, "电池", "池子有电。", "电池可以用九个小时。"),
        (None, "バッテリーは何時間もちますか", "色がきれいです。", "バッテリーが九時間もつ。"),
        (None, "แบตเตอรี่ใช้ได้นานไหม", "สีสวยมาก", "แบตเตอรี่อยู่ได้เก้าชั่วโมง"),
        (None, "배터리는 얼마나 가나요?", "색이 예뻐요.", "배터리가 오래 갑니다."),
        (None, "बैटरी कितनी चलती है?", "रंग अच्छा।", "बैटरी नौ घंटे।"),
    ],
)
def test_word_forms_match_in_any_script(stemmer, question, other, wanted):
    snippets = [each for text in (other, wanted) for each in snippets_of(Fact(text), 50)]
    assert best(bm25(stemmer), query_of(tokens_of(question)), snippets) == [wanted, other]


def test_without_a_stemmer_bm25_is_the_papers():
    snippets = [Snippet(text, tokens=text) for text in ("nice colour", "the battery lasted")]
    assert best(bm25(), ["batteries", "last"], snippets)[0] == "nice colour"
    with pytest.raises(PageqaError, match=r"retrieve\.stemmer: 'klingon'.*german"):
        params_with(retrieve={"stemmer": "klingon"})


@given(st.lists(st.lists(WORDS, min_size=1, max_size=8), min_size=1, max_size=3), st.data())
def test_one_product_of_many_searches_gives_rank_bm25s_scores(collections, data):
    texts, searches = [], []
    for collection in collections:
        span = slice(len(texts), len(texts) + len(collection))
        texts += collection
        for terms in data.draw(st.lists(WORDS, max_size=4)):
            visible = np.array([data.draw(st.booleans()) for _ in collection])
            searches.append(Search(SearchQuery("", tuple(terms)), span, visible))
    snippets = [Snippet("", tokens=" ".join(words)) for words in texts]
    fast = bm25(data.draw(st.sampled_from([None, "english"])))
    expected = [
        PlainBm25(fast.params).score(query, list(compress(snippets[span], visible)))
        for query, span, visible in searches
    ]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(bm25_module, "BLOCK_SCORES", data.draw(st.sampled_from([1, 10, 1000])))
        found = list(fast.score_many(searches, snippets))
    assert [scores.tolist() for scores in found] == [
        pytest.approx(list(scores), rel=1e-12) for scores in expected
    ]


def test_a_retriever_never_sees_a_hidden_post(tmp_path, monkeypatch):
    monkeypatch.setattr(builders, "bm25", Longest)
    reviews = [review("P", text, "U1") for text in ("Short", "My own answer to it", "Longer one")]
    qa = [asked("P", "Is it?", answer("My own answer to it")), *filler(9)]
    examples, _ = prepare(tmp_path, qa, reviews)
    assert examples[0]["split"] == "train"
    assert examples[0]["facts"] == examples[0]["history"] == ["Longer one", "Short"]


def test_a_fact_keeps_its_details_and_every_part_of_an_answer_its_question(tmp_path):
    reviews = [review("P", "Long cable.", "U1", unixReviewTime=1_300_000_000, overall=4)]
    qa = [
        asked("P", "Long cable?", answer("It is")),
        asked("P", "Red? Or blue?", answer("Mine is red. Hers is blue.", "U2")),
        *filler(30),
    ]
    changes = {"facts": {"with_answers": True}, "chunk": {"snippet_tokens": 4}}
    examples, _ = prepare(tmp_path, qa, reviews, [{"asin": "P", "title": "Lamp"}], **changes)
    question = Example.of_row(next(row for row in examples if row["answer"] == "It is")).question
    assert (question.asin, question.title, question.user_id) == ("P", "Lamp", "U1")
    reviewed, title, red, blue = question.product_facts
    posted = Fact("Long cable.", "review", None, "U1", "2011-03-13", 4, asin="P")
    assert reviewed == posted.as_citable()._replace(tokens="long cable .")
    assert question.history_facts == [reviewed._replace(id=None)]
    assert (title.text, title.source, title.id) == ("Lamp", "title", None)
    assert (red.text, blue.text, blue.question) == (
        "Mine is red.",
        "Hers is blue.",
        "Red? Or blue?",
    )
    assert (red.id, red.user_id, red.date) == (blue.id, "U2", "2014-06-05")
    assert question.facts[-1] == "Red? Or blue? Hers is blue."


def test_no_column_of_text_is_limited_to_2_gib(tmp_path):
    schema = prepare_table(tmp_path, filler(3))[0].schema
    for name in ("question", "answer", "question_tokens", "answer_tokens"):
        assert schema.field(name).type == pa.large_string()
    for name in ("facts", "history", "facts_tokens", "history_tokens"):
        assert schema.field(name).type.value_type == pa.large_string()


@pytest.mark.parametrize("scores", [[1], [1, float("nan")], None])
def test_a_retriever_must_score_each_snippet(monkeypatch, scores):
    monkeypatch.setattr(Longest, "score", lambda *_: scores)
    with pytest.raises(PageqaError, match=r"Longest\.score must give a number for each"):
        best(Longest(None), [], [Snippet("a", tokens="a"), Snippet("b", tokens="b")])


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
    snippets = [
        Snippet(text, tokens=text) for text in ("red", "a red lamp", "so red", "x y z w", "red")
    ]
    params = RetrieveParams(facts=2, history=0, candidates=3)
    searches = [Search.of_all(SearchQuery("", ("red",)), snippets)]
    (found,) = best_facts(bm25(), Longest(None), searches, snippets, params)
    assert [snippet.text for snippet in found] == ["a red lamp", "so red"]
