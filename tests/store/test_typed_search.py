"""Queries as shoppers type them, under a store's default weights."""

import sqlite3
import threading
from contextlib import closing

import numpy as np
import pytest

from pageqa import Searcher
from pipeline.search.hybrid import meaning
from pipeline.store.indexing import index_store
from pipeline.store.searching import StoreFinder
from tests.store.shop import write_tables

# The query, the product that it should find first, and rivals that each sell twenty times as well.
CASES = [
    ("lod dark ops", "Legion of Doom: Dark Ops", "Legion of Doom", "Dark Ops Poster"),
    ("ff 10", "Fabled Frontier X", "Fabled Frontier XII", "Fabled Frontier X-2 Guide"),
    ("ffxii", "Fabled Frontier XII", "Fabled Frontier X"),
    ("gtr4", "Great Train Robbery IV", "Great Train Robbery V"),
    ("great train robbery five", "Great Train Robbery V", "Great Train Robbery IV"),
    ("moon raid iii", "Moon Raid 3", "Moon Raid 2 - Gamebox 3"),
    ("nova s8 case", "Nova S8 Case", "Nova S8+ Case"),
    ("nova s8+ case", "Nova S8+ Case", "Nova S8 Case"),
    ("nova s8 plus case", "Nova S8+ Case", "Nova S8 Case"),
    ("learning c#", "Learning C#", "Learning C++", "Learning C"),
    ("learning c", "Learning C", "Learning C++", "Learning C#"),
    ("lodz", "Łódź Street Map", "Lode Runner"),
    ("sostrom", "Søström Herring", "Storm Herring"),
    ("knives", "Chef Knife", "Knit Hat"),
    ("lenses", "Camera Lens", "Lentils"),
    ("mouse", "Blind Mice", "House"),
    ("power bank 10000mah", "Power Bank 10,000 mAh", "Power Bank 20000mAh"),
    ("power bank 20,000 mah", "Power Bank 20000mAh", "Power Bank 10,000 mAh"),
    ("bolt 3/4", "Bolt ¾ inch", "Bolt 3 inch", "Bolt 4 x 3 inch", "Bolt 1 3/4 inch"),
    ("bolt 0.75", "Bolt ¾ inch", "Bolt 75 mm"),
    ("jack 3.5mm", "Jack 3.5 mm", "Jack 5 mm, 3 pack", "Jack 35mm"),
    ("trail mix without nuts", "Fruit Trail Mix", "Trail Mix with Nuts", "Nut-Free Soap"),
    ("granola no nuts", "Nut-Free Granola", "Granola with Nuts"),
    ("nut free granola", "Granola without Nuts", "Nut Granola"),
    ("granola with nuts", "Granola with Nuts", "Granola without Nuts"),
    ("sugar free gum", "Sugarfree Gum", "Sugar Gum", "Sugar-Free Jam"),
    ("non stick pan", "Nonstick Pan", "Steel Pan"),
    ("men without hats", "Men Without Hats: Live", "Men's Shirt", "Men's Hats"),
    ("mortal combat", "Mortal Kombat", "Combat Boots", "Mortal Engines"),
    ("collosus", "Colossus", "Collars"),
    ("starband 2", "Star Band 2", "Star Band", "Drum Sticks for Starband"),
    ("farsight2", "Far Sight 2", "Far Sight 3"),
]


def titles(searcher, query, **options):
    return [product.title for product in searcher.search(query, **options).products]


def searcher_of(folder, products, **tables):
    """Each product's id is its title."""
    rows = [("asin", "title"), *((title, title) for title in dict.fromkeys(products))]
    index_store(folder / "store", str(write_tables(folder / "tables", products=rows, **tables)))
    return Searcher(folder / "store")


@pytest.mark.parametrize("case", CASES, ids=lambda case: case[0])
def test_the_product_that_was_meant_comes_before_better_sellers(tmp_path, case):
    query, wanted, *rivals = case
    orders = [("user_id", "asin"), *((f"U{n}", each) for each in rivals for n in range(20))]
    products = [*rivals, wanted, *(f"Filler {n}00" for n in range(1, 20))]
    assert titles(searcher_of(tmp_path, products, orders=orders), query)[0] == wanted


@pytest.fixture(scope="module")
def consoles(tmp_path_factory):
    """No title joins `sb4` to the StarBox 4. Only its customers do."""
    things = [
        "StarBox 4 500GB Console",
        "StarBox 3 Console",
        "StarBox 4 TwinGrip Wireless Controller",
    ]
    accessories = [
        *(f"{each} for StarBox 4 Console" for each in ("Stand", "Skin", "Fan", "Bag", "Cable")),
        *(f"SB4 {each}" for each in ("Stand", "Skin", "Controller Charger", "Controller Skin")),
        *(f"{each} - StarBox 4" for each in ("Moon Raid", "Kart Club", "Deep Dive")),
    ]
    others = [f"Board Game {n}00" for n in range(1, 60)]
    reviews = [(each, f"I love it on my sb4, day {n}.") for each in things[::2] for n in range(6)]
    reviews += [(each, "Runs well on the SB4.") for each in accessories]
    reviews += [(each, "We play it at the table on every rainy day.") for each in others]
    folder = tmp_path_factory.mktemp("consoles")
    return searcher_of(folder, accessories + others + things, reviews=[("asin", "text"), *reviews])


def test_an_alias_is_learnt_from_reviews_and_finds_the_thing_before_its_accessories(consoles):
    for query in ("sb4", "starbox 4", "star box four"):
        assert titles(consoles, query)[0] == "StarBox 4 500GB Console", query
    assert titles(consoles, "sb4 controller")[0] == "StarBox 4 TwinGrip Wireless Controller"
    assert titles(consoles, "sb3")[0] == "StarBox 3 Console"
    assert consoles.search("sb4").products[0].reasons[0].text == "Its title matches “starbox 4”."


def test_an_alias_holds_both_ways_and_a_common_word_is_none(consoles):
    assert titles(consoles, "starbox 4 controller charger")[0] == "SB4 Controller Charger"
    reasons = [each.relation for found in consoles.search("day").products for each in found.reasons]
    assert set(reasons) == {"in_review"}


def test_variants_without_a_parent_give_way_to_other_products_unless_they_are_named(tmp_path):
    mugs = ["Tall Mug (Red)", "Tall Mug (Blue)", "Tall Mug - Green"]
    orders = [("user_id", "asin"), *((f"U{n}", each) for each in mugs for n in range(5))]
    searcher = searcher_of(tmp_path, [*mugs, "Camping Mug", "Travel Mug"], orders=orders)
    assert {"Camping Mug", "Travel Mug"} < set(titles(searcher, "mug", top=3))
    assert set(mugs) < set(titles(searcher, "mug"))
    assert titles(searcher, "blue mug")[0] == "Tall Mug (Blue)"


def test_one_title_under_two_brands_is_two_products(tmp_path, index):
    rows = [("A", "Long Cable", "Acme"), ("B", "Long Cable", "Zenith"), ("C", "Cable Tie", "Acme")]
    index(products=[("asin", "title", "brand"), *rows])
    assert titles(Searcher(tmp_path / "store"), "cable")[:2] == ["Long Cable"] * 2


def test_a_family_is_one_row_and_is_found_by_any_variants_title(tmp_path, index):
    rows = [("TEE", "Plain Tee", ""), ("R", "Plain Tee Crimson", "TEE"), ("B", "Navy Tee", "TEE")]
    index(products=[("asin", "title", "parent_asin"), *rows])
    for query in ("tee", "crimson tee", "navy"):
        assert titles(Searcher(tmp_path / "store"), query) == ["Plain Tee"]


def test_a_product_without_a_title_goes_by_the_start_of_its_description(tmp_path, index):
    long = "News and views on all that matters to you and to your family, with a page on gardens."
    rows = [("A", f"{long} Better than Garden World."), ("B", "Garden World is for gardeners.")]
    index(products=[("asin", "description"), *rows])
    first = Searcher(tmp_path / "store").search("gardn world").products[0]
    assert first.asin == "B"
    assert [each.text for each in first.reasons] == [
        "Its description mentions “garden” and “world”."
    ]


def test_questions_find_a_product_and_answers_do_not(tmp_path, index):
    answers = [("asin", "question", "answer"), ("POT", "Is it for induction?", "No, get a wok.")]
    index(products=[("asin", "title"), ("POT", "Pot")], answers=answers)
    searcher = Searcher(tmp_path / "store")
    assert searcher.search("induction").products[0].reasons[0].relation == "in_question"
    assert titles(searcher, "wok") == []


def test_an_order_export_that_names_skus_counts_for_their_products(tmp_path, index):
    products = [
        ("Handle", "Title", "Variant SKU"),
        ("a", "Red Mug", "M-1"),
        ("b", "Big Mug", "M-2"),
    ]
    orders = [("Name", "Email", "Lineitem sku"), ("#1", "ann@example.com", "M-2")]
    index(products=products, orders=orders)
    searcher = Searcher(tmp_path / "store")
    assert titles(searcher, "mug") == ["Big Mug", "Red Mug"]
    assert searcher.search("mug", user="Ann@example.com").personalised


def test_a_shops_synonyms_hold_both_ways_until_its_table_drops_them(tmp_path, index):
    index(products=[("asin", "title"), ("A", "Grey Sofa"), ("B", "Red Couch"), ("C", "Ottoman")])
    searcher, header = Searcher(tmp_path / "store"), ("Term", "Synonyms")
    rows = [("sofa", "couch,\nsettee"), ("foot stool", "ottoman")]
    assert "3 added" in index(synonyms=[header, *rows])
    assert (
        set(titles(searcher, "sofas"))
        == set(titles(searcher, "couch"))
        == {"Grey Sofa", "Red Couch"}
    )
    assert (titles(searcher, "settee"), titles(searcher, "Foot stools")) == (
        ["Grey Sofa"],
        ["Ottoman"],
    )
    assert "1 added" in index("--partial", synonyms=[header, ("pouffe", "ottoman")])
    assert titles(searcher, "settee") == ["Grey Sofa"]
    assert "3 withdrawn" in index(synonyms=[header, rows[1]])
    assert (titles(searcher, "settee"), titles(searcher, "foot stool")) == ([], ["Ottoman"])
    assert "no synonym" in index(synonyms=[header, ("sofa", "")], fails=True)


def test_a_need_goes_by_what_reviews_say_and_not_by_sales(tmp_path):
    reviews = [("Flask", "It keeps tea hot all day."), ("Socks", "Mine keep well. Not hot.")]
    orders = [("user_id", "asin"), *((f"U{n}", "Socks") for n in range(500))]
    tables = {"reviews": [("asin", "text"), *reviews], "orders": orders}
    assert titles(searcher_of(tmp_path, ["Socks", "Flask"], **tables), "keep tea hot")[0] == "Flask"


class Encoder:
    """To it, a text is about drinks or about something else."""

    def neighbours(self, word):
        return {"flask": 0.5} if word == "tea" else {}

    def vectors(self, texts):
        about = np.array([any(word in text.lower() for word in ("tea", "flask")) for text in texts])
        return np.stack([about, ~about], 1).astype(np.float32)


def test_meaning_helps_where_words_fail_and_only_with_a_model(tmp_path, monkeypatch):
    searcher = searcher_of(tmp_path, ["Warm Socks", "Steel Flask", "Keep Out Sign"])
    need = "something to keep my tea warm"
    assert set(titles(searcher, need)) == {"Warm Socks", "Keep Out Sign"}
    monkeypatch.setattr(meaning, "encoder_at_hand", Encoder)
    first = searcher.search(need).products[0]
    assert (first.title, first.reasons[0].relation) == ("Steel Flask", "in_meaning")
    assert (
        titles(searcher_of(tmp_path / "empty", [], orders=[("user_id", "asin"), "UP"]), need) == []
    )
    monkeypatch.setattr(meaning, "encoder_at_hand", lambda: pytest.fail("A name needs no model."))
    assert titles(searcher, "keep out sign") == ["Keep Out Sign"]


def test_an_update_keeps_the_earlier_circles_until_a_thread_has_the_new(tmp_path, index):
    rng = np.random.default_rng(0)
    products = [("asin", "title"), *((f"P{n}", f"Mug {n}00") for n in range(100))]
    orders = [
        (f"U{n // 4}", f"P{product}") for n, product in enumerate(rng.integers(100, size=800))
    ]
    index(products=products, orders=[("user_id", "asin"), *orders])
    finder = StoreFinder(tmp_path / "store")
    finder.warm_up()
    with finder.current() as hybrid:
        before = hybrid.circles.latest.of(np.arange(100))
    index("--full", products=[products[0], *products[2:], ("NEW", "Mug")])
    with finder.current() as hybrid:
        assert (hybrid.circles.latest.of(np.arange(100)) == [*before[1:], 0 * before[0]]).all()
    assert "P0" not in [each.asin for each in finder("mug", "U1", 100).products]
    for thread in filter(lambda each: each.name == "circles", threading.enumerate()):
        thread.join()
    assert finder("mug", "U1", 10) == StoreFinder(tmp_path / "store")("mug", "U1", 10)


def test_a_store_without_arrays_is_searched_as_it_is_and_gains_them(tmp_path, index, command):
    index(products=[("asin", "title"), ("A", "Great Train Robbery IV")])
    with closing(sqlite3.connect(tmp_path / "store/store.sqlite")) as database:
        database.executescript(
            """DROP TABLE search_arrays; DROP TABLE synonyms; PRAGMA user_version = 4;
            INSERT INTO words SELECT 'phrase', term, stem, postings FROM words"""
        )
    searcher = Searcher(tmp_path / "store")
    before = searcher.search("gtr 4")
    command("index", tmp_path / "store")
    assert before.products[0].asin == "A"
    assert searcher.search("gtr 4") == before
