import json
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest
from scipy import sparse

from pipeline.errors import PageqaError
from pipeline.search.benchmark.ragged import NONE, Ragged
from pipeline.search.explanations.fidelity import measure_fidelity
from pipeline.search.hybrid.categories import NamedCategories
from pipeline.search.hybrid.explainer import Purchases
from pipeline.search.hybrid.finder import find
from pipeline.search.hybrid.fitting import Inputs, fit_hybrid, topic_scorer
from pipeline.search.hybrid.graph import Circles, _singular_vectors, graph_signals
from pipeline.search.hybrid.shop import Listed, Shop, listed_array
from pipeline.search.hybrid.storage import TRAINING, WHOLE, load_hybrid
from pipeline.search.hybrid.weights import START, Example, learn_weights
from pipeline.search.params import HybridParams, SearchParams
from pipeline.search.rankers.base import controls, for_every_user
from pipeline.search.runs import Evaluator
from tests.search.worlds import generated_records, ingested

PARAMS = SearchParams(hybrid=HybridParams(known_items=40))
UNSOLD = {"asin": "NEW", "title": "Sonic WH-1000XM5 Headphones", "brand": "Sonic"}
# Ann has A and B, and Bob has A and C. A's page lists D, and both list a product from elsewhere.
SMALL = Shop(
    listed_array(
        [
            Listed("A", None, "Acme", ["Home", "Desk Lamps"]),
            Listed("B", None, "ACME", ["Home", "Floor Lamps"]),
            Listed("C", None, None, ["Home", "Desk Lamps"]),
            Listed("D", None, None, ["Home"]),
        ]
    ),
    np.array([2, 1, 1, 0]),
    pa.array(["ann", "bob"]),
    Ragged.of([[0, 1], [0, 2]]),
    Ragged.of([[3, 4], [], [], [4]]),
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("hybrid")


@pytest.fixture(scope="module")
def hybrid(shop, trained, folder):
    """It is fitted with a product, and with words in held-out reviews, that DREM-HGN never saw."""
    reviews, meta = generated_records(folder)
    users, items = shop.names["user"], shop.names["item"]
    training = {(users[user], items[item]) for user, item in shop.purchases["train"]}
    reviews = list(map(json.loads, reviews))
    for review in reviews:
        is_trained = (review["reviewerID"], review["asin"]) in training
        review["reviewText"] += " zx81" if is_trained else " giveaway"
    (folder / "drem_hgn").mkdir()
    trained("drem_hgn").save(folder / "drem_hgn")
    inputs = Inputs(*ingested(folder, reviews, [*meta, UNSOLD]), folder / "drem_hgn")
    return fit_hybrid(shop, inputs, PARAMS, folder)


def test_each_graph_signal_matches_values_worked_by_hand():
    half = 0.5**0.5
    expected = {
        "same_buyers": [1, half, half, 0],
        "same_circle": [0, 0, 0, 0],
        "linked": [0, 0, 0, 1],
        "same_links": [1, 0, 0, half],
        "same_brand": [1, 1, 0, 0],
        "same_category": [1, 0, 1, 0],
    }
    for name, signal in graph_signals(SMALL, Circles(SMALL)).items():
        (parts,) = signal.parts("", np.array([0]), np.arange(4))
        assert parts == pytest.approx(expected[name]), name
        assert signal.total("", np.array([0])) == pytest.approx(np.sqrt(parts))


@pytest.mark.parametrize("shape", [(90, 70), (70, 90)])
def test_the_leading_singular_vectors_are_numpys_even_at_a_low_rank(shape):
    rng = np.random.default_rng(0)
    matrix = rng.random((shape[0], 8)) @ rng.random((8, shape[1]))
    found = _singular_vectors(sparse.csr_array(matrix), 3)
    assert abs(found.T @ np.linalg.svd(matrix)[2][:3].T) == pytest.approx(np.eye(3), abs=1e-6)


def test_a_category_is_named_only_by_all_its_words():
    named = NamedCategories(SMALL).signals("the desk lamp")
    assert named["named_words"].tolist() == named["named_categories"].tolist() == [1, 0, 1, 0]
    assert not NamedCategories(SMALL).signals("lamp")


def test_weights_follow_the_examples_and_keep_their_defaults_without_any():
    names, rng, examples = list(START), np.random.default_rng(0), []
    for _ in range(200):
        signals = np.zeros((2, len(names)))
        signals[0, names.index("same_brand")] = signals[1, names.index("sales")] = 1
        examples.append(Example(signals, np.ones(2, bool), np.eye(2)[int(rng.random() < 0.1)]))
    learnt = learn_weights(examples, pull=0.1)
    learnt_only = {name for name in names if learnt[name] != START[name]}
    assert learnt_only == {"same_brand", "sales"}
    assert learnt["same_brand"] - learnt["sales"] == pytest.approx(np.log(9), abs=0.3)
    assert learn_weights([], pull=1) == START


def test_it_beats_overlap_on_unseen_queries_through_the_user(shop, hybrid):
    test, score = Evaluator(shop, "test"), topic_scorer(hybrid, shop)
    personal = test.mean_precision(score)
    assert personal > 1.5 * test.mean_precision(for_every_user(controls(shop)["overlap"]))
    assert personal > 1.5 * test.mean_precision(lambda users, asked: score(0 * users + NONE, asked))


def test_it_reads_training_reviews_with_their_digits_and_no_others(hybrid):
    assert find(hybrid, "giveaway", None, 1).products == []
    assert find(hybrid, "ZX81", None, 1).products[0].reasons[0].relation == "in_review"


def test_a_name_finds_its_product_for_anyone_even_if_it_is_new_or_theirs(shop, hybrid):
    user, theirs = shop.names["user"][0], shop.owned[0][0]
    for who in (None, user):
        assert find(hybrid, "wh1000xm5", who, 1).products[0].asin == "NEW"
        (found,) = find(hybrid, shop.names["title"][theirs], who, 1).products
        assert found.asin == shop.names["item"][theirs]
    assert found.reasons[-1].text == "You have bought this before."
    browsed = {each.asin for each in find(hybrid, "gadgets", user, 100).products}
    assert browsed.isdisjoint(shop.names["item"][item] for item in shop.owned[0])


def test_drem_hgns_part_is_what_the_user_adds_to_its_score(shop, trained, hybrid):
    taste, query, purchases = hybrid.personal["drem_hgn"], shop.names["query"][0], shop.bought[0]
    user, stranger = trained("drem_hgn").score_topics(np.array([0, NONE]), np.array([0, 0]))
    added, total = user - stranger, taste.total(query, purchases)
    assert total == pytest.approx([*(added - added.mean()), 0], abs=1e-4)
    parts = taste.parts(query, purchases, np.arange(5))
    assert parts[0] == pytest.approx((total - taste.total(query, purchases[1:]))[:5], abs=1e-4)


@pytest.mark.slow
def test_cited_purchases_are_the_users_and_matter_more_than_random_ones(shop, hybrid):
    found = measure_fidelity(Purchases(hybrid, shop), shop)
    assert found["user_has"] == 1
    assert found["item_has"] > found["random_item_has"]
    assert found["fall"] > found["random_fall"]


def test_shoppers_search_the_reviews_and_purchases_that_measures_hold_out(shop, hybrid, folder):
    served = load_hybrid(folder, shop, folder / "drem_hgn", "cpu", WHOLE)
    assert find(served, "giveaway", None, 1).products[0].reasons[0].relation == "in_review"
    assert served.shop.sales.sum() == sum(map(len, shop.purchases.values()))
    user, item = shop.purchases["test"][0]
    asked = shop.names["title"][item], shop.names["user"][user], 1
    assert find(served, *asked).products[0].reasons[-1].relation == "owned"
    assert find(hybrid, *asked).products[0].reasons[-1].relation != "owned"


def test_it_is_stored_and_refuses_what_has_changed_under_it(shop, hybrid, folder):
    drem_hgn, user = folder / "drem_hgn", shop.names["user"][3]
    loaded = load_hybrid(folder, shop, drem_hgn, "cpu", TRAINING)
    assert loaded.weights != START
    assert find(loaded, "lamp", user, 5) == find(hybrid, "lamp", user, 5)
    with pytest.raises(PageqaError, match="the benchmark has changed"):
        load_hybrid(folder, replace(shop, digest="other"), drem_hgn, "cpu", WHOLE)
    with pytest.raises(PageqaError, match="the DREM-HGN model has changed"):
        load_hybrid(folder, shop, None, "cpu", WHOLE)
