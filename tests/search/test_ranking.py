import sys
from functools import partial
from math import log, log2

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from pipeline.errors import PageqaError
from pipeline.search.benchmark.ragged import Ragged
from pipeline.search.comparison import analyse
from pipeline.search.params import LambdamartParams, LexicalParams, SearchParams
from pipeline.search.rankers import lambdamart
from pipeline.search.rankers.base import best_of, controls, for_every_user
from pipeline.search.rankers.lambdamart import Reranker, fit_lambdamart
from pipeline.search.rankers.lexical import Field, documents, tune_bm25, tune_ql, word_counts
from pipeline.search.runs import MEASURES, Evaluator, best_items, rank_of, read_run, write_run
from pipeline.search.tables import contrast_table

# Three items, the last with no text. The query's second word is in none of them.
FIELD = Field(sparse.csr_array([[2, 0, 1], [0, 0, 3], [0, 0, 0]]), Ragged.of([[0, 1]]))
PARAMS = SearchParams(
    lexical=LexicalParams(mu=[1000], k=[1], b=[0.5]),
    lambdamart=LambdamartParams(trees=20, learning_rates=[0.1], topics=100),
)


def test_the_lexical_scores_match_values_worked_by_hand():
    idf = log(1 + 2.5 / 1.5)
    assert FIELD.bm25(0, k=2, b=1) == pytest.approx([idf * 2 * 3 / (2 + 2 * 3 / 2), 0, 0])
    assert FIELD.dirichlet(0, mu=3) == pytest.approx(np.log([3 / 6, 1 / 6, 1 / 3]))
    assert FIELD.jelinek_mercer(0, 0.5) == pytest.approx(np.log([1 / 3 + 1 / 6, 1 / 6, 1 / 6]))
    expected = [(1.5 + 2 * 0.5 / 3) / 3, 0.5 / 3 / 3, 1 / 3]
    assert FIELD.absolute_discount(0, 0.5) == pytest.approx(np.log(expected))


def test_an_items_reviews_are_those_of_its_training_purchases(shop):
    expected = np.zeros((shop.count("item"), shop.count("word")), int)
    for purchase, (_, item) in enumerate(shop.purchases["train"]):
        np.add.at(expected[item], shop.words["review"][purchase], 1)
    assert (word_counts(shop)["review"].toarray() == expected).all()


@given(st.lists(st.integers(0, 3), min_size=4, max_size=12), st.sets(st.integers(0, 3)), st.data())
def test_ranking_is_a_stable_sort_without_what_the_user_has(scores, hidden, data):
    expected = [i for i in sorted(range(len(scores)), key=lambda i: -scores[i]) if i not in hidden]
    scores, hidden = np.array(scores, float), np.array(sorted(hidden), int)
    depth = data.draw(st.integers(1, 15))
    assert best_items(scores, hidden, depth).tolist() == expected[:depth]
    assert [rank_of(item, scores, hidden) for item in expected] == [*range(1, len(expected) + 1)]


def test_the_measures_match_values_worked_by_hand_after_a_trip_through_a_run_file(tiny, tmp_path):
    evaluator = Evaluator(tiny, "test")
    write_run(tmp_path / "run", evaluator.run(lambda users, _: np.zeros((len(users), 5))), "flat")
    assert (tmp_path / "run").read_text().splitlines()[0] == "U0_2 Q0 I3 1 100 flat"
    # U0 has I0 to I2, so I3 comes first. For U1 it follows I1 and I2.
    found = evaluator.measure(read_run(tmp_path / "run"))
    assert found["map"] == found["mrr"] == pytest.approx([1, 1 / 3])
    assert found["ndcg10"] == pytest.approx([1, 1 / 2])

    evaluator.qrels["U0_2"]["deep"] = 1
    run = {"U0_2": {"I3": 100, **{f"other{n}": 99 - n for n in range(10)}, "deep": 1}}
    found = evaluator.measure(run)
    ideal = 1 + 1 / log2(3)
    assert found["map"] == pytest.approx([(1 + 2 / 12) / 2, 0])
    assert found["ndcg10"] == pytest.approx([1 / ideal, 0])
    assert found["ndcg50"] == pytest.approx([(1 + 1 / log2(13)) / ideal, 0])


def test_overlap_counts_category_words_and_breaks_ties_by_sales(tiny):
    ranks = controls(tiny)
    assert ranks["overlap"](2).astype(int).tolist() == [1, 0, 1, 2, 0]
    assert ranks["overlap"](2) % 1 == pytest.approx(ranks["popularity"](2))
    assert ranks["popularity"](0).argmax() == tiny.sales.argmax()


def test_tuning_keeps_the_setting_that_does_best_on_validation(shop):
    weak, strong = controls(shop).values()
    candidates = [({"k": 1}, weak), ({"k": 2}, strong), ({"k": 3}, weak)]
    setting, rank = best_of(candidates, valid := Evaluator(shop, "valid"))
    assert (setting["k"], rank) == (2, strong)
    assert setting["valid_map"] == round(valid.mean_precision(for_every_user(strong)), 4)


def test_the_lexical_systems_beat_popularity_on_unseen_queries(shop):
    field, valid, test = documents(shop), Evaluator(shop, "valid"), Evaluator(shop, "test")
    floor = test.mean_precision(for_every_user(controls(shop)["popularity"]))
    tuned = [tune(field, PARAMS.lexical, valid) for tune in (tune_ql, tune_bm25)]
    for _, rank in [*tuned, fit_lambdamart(shop, PARAMS, valid)]:
        assert test.mean_precision(for_every_user(rank)) > 4 * floor
    features = Reranker(shop, PARAMS, valid).features(0)
    assert (features.shape, np.isfinite(features).all()) == ((120, 37), True)


def test_without_lightgbm_the_message_says_what_to_install(shop, monkeypatch):
    monkeypatch.setitem(sys.modules, "lightgbm", None)
    with pytest.raises(PageqaError, match=r"search\.systems.*pip install lightgbm"):
        fit_lambdamart(shop, PARAMS, Evaluator(shop, "valid"))


def test_lambdamart_trains_only_on_what_bm25_finds(shop, monkeypatch):
    monkeypatch.setattr(lambdamart, "best_items", partial(best_items, depth=3))
    _, labels, sizes = Reranker(shop, PARAMS, Evaluator(shop, "valid")).examples(100, seed=1)
    assert set(sizes) == {3} and 0 < len(sizes) < 100
    assert labels.reshape(-1, 3).any(1).all()


@pytest.mark.parametrize(("queries", "winners"), [(2, []), (10, ["drem_hgn"])])
def test_a_dagger_needs_a_significant_lead_over_the_best_baseline_by_query(queries, winners):
    index = pd.MultiIndex.from_arrays(
        [range(20), np.arange(20) % queries], names=["topic", "query"]
    )
    means = {"bm25": 0.3, "hem": 0.1, "drem": 0.2, "drem_hgn": 0.4, "overlap": 0.9}
    scored = {name: pd.DataFrame(mean, index, list(MEASURES)) for name, mean in means.items()}
    found = analyse(scored, resamples=2000)
    assert [name for name, it in found["systems"].items() if it["significant"]] == winners
    assert (found["systems"]["drem"]["interval"] is None) == (queries < 10)
    # Of the 2^n ways to flip n equal signs, two are as extreme.
    assert found["contrasts"][0]["p"]["query"] == 2 / 2**queries
    assert found["contrasts"][0]["p"]["topic"] < 0.01
    assert str(contrast_table("Demo", found).rows[0][3]) == "< 0.001"
    assert found["contrasts"][-1]["gain"] == pytest.approx(-0.5)
