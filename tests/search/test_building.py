import ast
import json
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.corpus.listing import listing_of
from pipeline.errors import PageqaError
from pipeline.search.benchmark import splits
from pipeline.search.benchmark.building import build_benchmark, describe
from pipeline.search.benchmark.catalogue import graph_of, queries_of
from pipeline.search.benchmark.data import Benchmark
from pipeline.search.benchmark.ragged import NONE, Ragged
from pipeline.search.benchmark.words import index_texts
from pipeline.search.params import BenchmarkParams
from pipeline.search.runs import Evaluator
from tests.search.worlds import from_records, generated_records, ingested

ROWS = st.lists(st.lists(st.integers(0, 9), max_size=5, unique=True), min_size=1, max_size=8)
SEEDS = st.integers(0, 99).map(np.random.default_rng)


def as_lists(ragged):
    return [ragged[row].tolist() for row in range(len(ragged))]


@given(ROWS, st.data())
def test_ragged_rows_act_as_lists(rows, data):
    ragged = Ragged.of(rows)
    chosen = np.array(data.draw(st.lists(st.integers(NONE, len(rows) - 1))), int)
    expected = [[] if row == NONE else rows[row] for row in chosen]
    assert as_lists(ragged.select(chosen)) == expected
    assert ragged.padded(chosen, 3).tolist() == [[*row, NONE, NONE, NONE][:3] for row in expected]
    halves = np.array([NONE if value % 2 else value // 2 for value in range(10)])
    assert as_lists(ragged.renumbered(halves)) == [[v // 2 for v in r if v % 2 == 0] for r in rows]
    drawn = ragged.draw(np.arange(len(rows)), np.random.default_rng(0))
    assert all(value in (row or [NONE]) for value, row in zip(drawn, rows, strict=True))


@given(st.lists(st.integers(0, 3), min_size=1, max_size=60), SEEDS)
def test_each_user_gives_three_tenths_of_their_purchases_rounded_down(users, rng):
    held = splits.hold_out_purchases(np.array(users), 0.3, rng)
    expected = Counter({user: 3 * count // 10 for user, count in Counter(users).items()})
    assert Counter(np.array(users)[held].tolist()) == expected


@given(ROWS, SEEDS)
def test_every_item_keeps_a_training_query(rows, rng):
    held = splits.hold_out_queries(Ragged.of(rows), 10, 0.7, rng)
    assert 7 - len(rows) <= held.sum() <= 7
    assert not any(row and held[row].all() for row in rows)


@given(st.lists(st.integers(0, 3), min_size=5, max_size=60).map(np.array), SEEDS)
def test_validation_takes_no_users_last_purchase(users, rng):
    held = splits.hold_out_validation(users, np.ones(len(users), bool), 0.9, rng)
    assert held.any()
    assert set(users[~held]) == set(users)


@given(ROWS, st.lists(st.integers(0, 63), min_size=8, max_size=60, unique=True), SEEDS)
def test_new_validation_queries_are_untrained_and_leave_every_item_one(by_item, pairs, rng):
    purchases = np.array([[pair // 8, pair % len(by_item)] for pair in pairs])
    asked = Ragged.of(by_item).select(purchases[:, 1])
    usual = splits.Validation(np.arange(len(pairs)) < 5, asked)
    drawn = splits.with_new_queries(usual, purchases, BenchmarkParams(valid_queries=0.9), rng)
    if drawn is not usual:
        held, queries = drawn
        assert 0 < held.sum() <= 5
        assert set(queries.where(held).values).isdisjoint(queries.where(~held).values)
        assert ((queries.lengths > 0) == (asked.lengths > 0)).all()
        assert set(purchases[~held, 0]) == set(purchases[:, 0])


def test_validation_on_new_queries_leaves_the_test_set_as_it_was(tmp_path, shop):
    new = from_records(tmp_path, *generated_records(tmp_path), valid_queries=0.5)
    assert Evaluator(new, "test").qrels == Evaluator(shop, "test").qrels
    sizes = [describe(benchmark)["splits"]["valid"] for benchmark in (shop, new)]
    assert [each["queries_seen_in_training"] for each in sizes] == [sizes[0]["queries"], 0]
    reviews = dict(
        zip(map(tuple, shop.purchases["train"]), as_lists(shop.words["review"]), strict=True)
    )
    for purchase, words in zip(new.purchases["train"], as_lists(new.words["review"]), strict=True):
        assert words and words == reviews.get(tuple(purchase), words)


def test_paths_of_only_two_levels_give_their_first_level_as_a_query_too():
    vocabulary, _ = index_texts([["home lamps"]], 1)
    assert queries_of([{"categories": [["Home", "Lamps"]]}], vocabulary).words == [[0], [0, 1]]


def test_a_query_is_its_paths_known_words_where_they_come_last():
    vocabulary, (texts,) = index_texts(
        [["Camera's lenses, 2 LENSES", "lens cameras photo rare"]], 1
    )
    assert [vocabulary.spellings[id] for id in texts[0]] == ["cameras", "lenses", "lenses"]
    paths = [["Camera & Photo", "Lenses", "The Cameras", "Unseen"], ["Photo", "Cameras"], ["Rare"]]
    made = queries_of([{"categories": paths}, {}], vocabulary)
    spelled = [[vocabulary.spellings[id] for id in query] for query in made.words]
    assert sorted(spelled) == [["photo", "cameras"], ["photo", "lenses", "cameras"]]
    assert (made.by_item.lengths.tolist(), made.from_subpaths) == ([2, 0], False)

    made = queries_of([{"categories": [["Photo", "Cameras", "Rare"]]}], vocabulary)
    assert (sorted(map(len, made.words)), made.from_subpaths) == ([2, 3], True)


def test_the_same_words_in_another_order_are_one_query():
    vocabulary, _ = index_texts([["books children teen"]], 1)
    made = queries_of([{"categories": [["Books", "Children & Teen", "Children"]]}], vocabulary)
    assert (len(made.words), as_lists(made.by_item)) == (1, [[0]])


def test_a_later_row_can_fill_in_a_products_listing(tmp_path, shop):
    reviews, meta = generated_records(tmp_path)
    listing = {"brand": None, "category": None, "also_buy": None, "also_view": None}
    bare = [json.loads(line) | listing for line in meta]
    assert describe(from_records(tmp_path, reviews, bare + meta)) == describe(shop)


def test_a_shop_has_queries_though_no_text_names_a_category_and_paths_are_few(tmp_path, capsys):
    reviews, meta = generated_records(tmp_path, 2014)
    meta = [ast.literal_eval(line.decode()) for line in meta]
    reviews = [json.loads(line) | {"reviewText": "Good", "summary": ""} for line in reviews]
    listings = [{"asin": each["asin"], "categories": each["categories"][:1]} for each in meta]
    listings[0]["categories"].append(["Sale", "Winter"])
    tables = ingested(tmp_path, reviews, listings[:-1])
    benchmark = build_benchmark(*tables, BenchmarkParams(), is_shop=True)
    assert "sale winter" in benchmark.names["query"]
    assert describe(benchmark)["splits"]["test"]["queries"] > 1
    said = capsys.readouterr().err
    assert "1 of the" in said and f"not in products, such as '{meta[-1]['asin']}'" in said


def test_rare_words_are_dropped():
    vocabulary, (texts,) = index_texts([["cable cables odd", "cable"]], min_count=3)
    assert (vocabulary.spellings, as_lists(texts)) == (["cable"], [[0, 0], [0]])


def test_each_release_spells_the_same_listing():
    path = ["Fashion &amp; Style", "Men"]
    spellings = [
        {"brand": "A", "categories": [path], "related": {"also_bought": ["X"]}},
        {"brand": "A", "category": path, "also_buy": ["X"], "also_view": []},
        {"store": "A", "categories": path, "also_bought": ["X", 5], "bought_together": None},
    ]
    for record in spellings:
        assert listing_of(record) == ("A", [["Fashion & Style", "Men"]], ["X"], [], [])
    assert listing_of({"brand": 5, "category": "x", "related": []}) == (None, [], [], [], [])


def test_only_also_bought_leaves_the_catalogue():
    listing = {"also_bought": ["X", "B", "X"], "also_viewed": ["X", "B"], "bought_together": ["X"]}
    names, links = graph_of([listing, {}], ["A", "B"])
    related = {name: [names["related"][id] for id in links[name][0]] for name in listing}
    assert related == {"also_bought": ["X", "B"], "also_viewed": ["B"], "bought_together": []}


@pytest.mark.parametrize("release", [2014, 2018, 2023])
def test_the_splits_share_no_purchase_and_the_test_set_no_query(tmp_path, release):
    benchmark = from_records(tmp_path, *generated_records(tmp_path, release))
    bought = [tuple(pair) for pairs in benchmark.purchases.values() for pair in pairs]
    assert len(bought) == len(set(bought))
    queries = {split: set(rows.values) for split, rows in benchmark.queries.items()}
    assert queries["test"]
    assert queries["test"].isdisjoint(queries["train"] | queries["valid"])
    assert describe(benchmark)["splits"]["test"]["queries_seen_in_training"] == 0
    assert benchmark.queries["train"].lengths.min() > 0
    assert describe(benchmark)["links_per_item"]["brand"] == 1


def test_held_out_reviews_are_never_read(tmp_path, shop):
    reviews, meta = generated_records(tmp_path)
    users, items = shop.names["user"], shop.names["item"]
    training = {(users[user], items[item]) for user, item in shop.purchases["train"]}
    reviews = list(map(json.loads, reviews))
    for review in reviews:
        if (review["reviewerID"], review["asin"]) not in training:
            review["reviewText"] += " giveaway"
    changed = from_records(tmp_path, reviews, meta)
    assert changed.vocabulary == shop.vocabulary
    assert as_lists(changed.words["review"]) == as_lists(shop.words["review"])


def test_a_benchmark_survives_saving_and_its_digest_follows_its_content(tmp_path, shop, tiny):
    digests = []
    for benchmark in (shop, shop, tiny):
        benchmark.save(tmp_path)
        loaded = Benchmark.load(tmp_path)
        assert describe(loaded) == describe(benchmark)
        assert as_lists(loaded.links["category"]) == as_lists(benchmark.links["category"])
        digests.append(loaded.digest)
    assert digests[0] == digests[1] != digests[2]


def test_data_that_gives_no_benchmark_says_why(tmp_path):
    reviews, meta = generated_records(tmp_path)
    with pytest.raises(PageqaError, match="no reviewed product has a category path"):
        from_records(tmp_path, reviews, [{"asin": "B000000001", "category": ["Gadgets"]}])
    with pytest.raises(PageqaError, match="no review has a user id"):
        from_records(tmp_path, [{"asin": "B", "reviewerID": "1", "reviewText": "Good"}], meta)
    with pytest.raises(PageqaError, match="no user has a second training purchase"):
        from_records(tmp_path, reviews[:1], meta)
    with pytest.raises(PageqaError, match=r"no test purchase has a test query.*test_share"):
        from_records(tmp_path, reviews, meta, test_share=0.01)
