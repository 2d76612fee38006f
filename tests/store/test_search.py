import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from pageqa import PageqaError, Searcher
from pipeline.store.indexing import index_store
from tests.builders import review, write_lines
from tests.store.shop import REVIEWS, write_tables

PRODUCTS = [
    ("asin", "title", "brand", "category", "description"),
    ("XM5", "Sonic WH-1000XM5 Headphones", "Sonic", "Audio > Headphones", "Cancels noise."),
    ("XM4", "Sonic WH-1000XM4 Headphones", "Sonic", "Audio > Headphones", ""),
    ("PAD4", "PS4 Wireless Pad", "Playco", "Games > Controllers", ""),
    ("PAD3", "PS3 Wireless Pad, 4 pack", "Playco", "Games > Controllers", ""),
    ("WEB", "Spider-Man: Pokémon's Revenge", "Marble", "Games > Action", ""),
    ("DOCK", "PlayStation Dock", "Acme", "Games > Stands", "Fits the CUH-ZCT2."),
    ("BUDS", "Tiny Buds", "Acme", "Audio > Headphones", ""),
    ("LAMP", "台灯", "", "", ""),
]
ORDERS = [("user_id", "asin"), ("ann", "DOCK"), ("bob", "XM5"), ("cat", "XM5"), ("cat", "XM4")]


@pytest.fixture(scope="module")
def searcher(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shop")
    tables = write_tables(folder / "tables", products=PRODUCTS, orders=ORDERS)
    index_store(folder / "store", str(tables))
    return Searcher(folder / "store")


def asins(searcher, query, **options):
    return [product.asin for product in searcher.search(query, **options).products]


def words_of(store):
    with closing(sqlite3.connect(store / "store.sqlite")) as database:
        return sorted(database.execute("SELECT * FROM words"))


@pytest.mark.parametrize(
    ("asin", "queries"),
    {
        "XM5": ["WH-1000XM5", "wh1000xm5", "WH 1000 XM5", "xm5", "ＷＨ－１０００ＸＭ５", "noise"],
        "XM4": ["1000XM4", "sonic xm4 headphone"],
        "PAD4": ["PS4", "ps 4", "PS-4 pad", "wirelses pad ps4"],
        "WEB": ["spiderman", "pokemons", "POKÉMON", "Marble", "revegne", "spid"],
        "DOCK": ["play station", "cuh-zct2", "plystation", "stands"],
        "LAMP": ["台灯", " lamp "],
    }.items(),
)
def test_a_name_finds_its_product_however_it_is_typed(searcher, asin, queries):
    for user in (None, "ann", "cat"):
        for query in queries:
            assert asins(searcher, query, user=user)[0] == asin, (query, user)


def test_a_model_number_is_neither_split_nor_corrected(searcher):
    assert asins(searcher, "PS4") == ["PAD4"]
    assert asins(searcher, "PS5") == []


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("carpet", ["RUG"]),
        ("seatcover", ["PET"]),
        ("15", []),
        ("hat", []),
        ("スピーカー", []),
        ("コート", ["COAT"]),
        ("sku-9", ["SKU-9"]),
        ("5", ["5"]),
        ("1.5", ["CABLE"]),
        ("77", ["77"]),
    ],
)
def test_a_chance_likeness_finds_nothing(tmp_path, index, query, found):
    titles = {"PET": "Car Pet Seat Cover", "CABLE": "AT&T cable 1.5 m", "COAT": "レインコート"}
    rows = [(asin, title, "") for asin, title in titles.items()]
    rows += [("RUG", "Rug", "A soft carpet."), ("SKU-9", "", ""), ("5", "", ""), ("77", "", "")]
    index(products=[("asin", "title", "description"), *rows])
    assert asins(Searcher(tmp_path / "store"), query) == found


def test_a_broad_query_leaves_out_the_users_own_and_single_orders_make_no_circle(tmp_path, index):
    products = [(f"P{n}", f"{'Mug' if n % 2 else 'Sock'} no {n}") for n in range(200)]
    orders = [(f"U{n}", f"P{n % 200}") for n in range(400)]
    index(products=[("asin", "title"), *products], orders=[ORDERS[0], *orders])
    searcher = Searcher(tmp_path / "store")
    assert searcher.search("mug", user="U0").products == searcher.search("mug").products
    assert "P1" in set(asins(searcher, "mug")) - set(asins(searcher, "mug", user="U1"))
    assert asins(searcher, "mug no 1", user="U1")[0] == "P1"


def test_a_kind_of_thing_finds_it_before_its_accessories_and_not_the_users_own(tmp_path, index):
    titles = ["Kettle Lid", "Kettle Descaler", "Big Steel Kettle", "Small Glass Kettle for Tea"]
    orders = [ORDERS[0], ("ann", "P2"), ("bob", "P0")]
    index(
        products=[("asin", "title"), *((f"P{n}", t) for n, t in enumerate(titles))], orders=orders
    )
    searcher = Searcher(tmp_path / "store")
    assert asins(searcher, "kettle")[0] == "P2"
    assert "P2" not in asins(searcher, "kettle", user="ann")
    assert asins(searcher, "steel kettle", user="ann")[0] == "P2"


def test_an_id_in_the_typed_case_comes_first_and_has_an_ordinary_score(tmp_path, index):
    index(products=[("asin", "title"), ("ab", "Lamp"), ("AB", "Kettle")])
    searcher = Searcher(tmp_path / "store")
    assert (asins(searcher, "ab"), asins(searcher, "AB")) == (["ab"], ["AB"])
    assert searcher.search("ab").products[0].score == 0


def test_orders_with_other_columns_stop_nothing_else_until_they_are_mapped(tmp_path, command):
    orders = [("Email", "Item code"), ("ann@example.com", "XM5")]
    tables = write_tables(tmp_path / "shop", products=PRODUCTS, orders=orders)
    update = ("index", tmp_path / "store", "--source", tables)
    assert "8 added" in command(*update)
    mapped = ("-S", "tables.orders.user_id=Email")
    assert "has no column named asin" in command(*update, *mapped, fails=True)
    assert "1 added" in command(*update, *mapped, "-S", "tables.orders.asin=Item code")


def test_whoever_and_whatever_only_orders_name_can_be_listed_and_removed(tmp_path, index, command):
    store = tmp_path / "store"
    index(orders=ORDERS)
    assert "cat" in command("list", "users", "--model", store)
    assert "0 posts and 2 orders" in command("remove", store, "--product", "XM5")
    assert "0 posts and 1 order," in command("remove", store, "--user", "cat")
    assert "3 left out as removed" in index(orders=ORDERS)


def test_a_variant_outlives_its_parent(tmp_path, command):
    chain = [
        {"asin": a, "parent_asin": b, "user_id": "ann", "text": "Glows."} for a, b in ("AB", "BC")
    ]
    write_lines(tmp_path / "Home.jsonl.gz", chain)
    command("index", tmp_path / "store", "--source", tmp_path, "--category", "Home")
    command("remove", tmp_path / "store", "--product", "C")
    assert asins(Searcher(tmp_path / "store"), "glows") == ["A"]


def test_orders_in_a_workbook_stop_nothing_else(tmp_path, command):
    (write_tables(tmp_path / "shop", products=PRODUCTS) / "orders.xlsx").touch()
    assert "8 added" in command("index", tmp_path / "store", "--source", tmp_path / "shop")


def test_reasons_say_which_words_matched_where_and_notes_what_was_guessed(searcher):
    found = searcher.search("sonic haedphones xyzzy noise", top=1)
    assert [reason.text for reason in found.products[0].reasons] == [
        "Its title matches “sonic” and “headphones”.",
        "Its brand matches “sonic”.",
        "Its category matches “headphones”.",
        "Its description mentions “noise”.",
    ]
    assert found.notes == [
        "Also searched for “headphones”, in place of “haedphones”.",
        "Ignored, as no product has it: xyzzy.",
    ]
    assert searcher.search("xyzzy").notes == ["No product matches “xyzzy”."]


def test_a_users_orders_move_a_product_and_are_named(searcher):
    assert asins(searcher, "audio") == ["XM5", "XM4", "BUDS"]
    found = searcher.search("audio", user="ann")
    assert (found.personalised, found.products[0].asin) == (True, "BUDS")
    assert found.products[0].reasons[-1].text == "You bought “PlayStation Dock”, of the same brand."
    assert set(asins(searcher, "games", user="ann")) == {"PAD3", "PAD4", "WEB"}
    assert "not personalised" in searcher.search("audio", user="nobody").notes[0]


@pytest.mark.parametrize("query", ["'; DROP TABLE words; --", '"pad" OR * NEAR(', "pad\0\ud800%_"])
def test_a_query_stays_text(searcher, query):
    assert set(asins(searcher, query)) <= {"PAD3", "PAD4"}
    assert asins(searcher, "buds") == ["BUDS"]


@pytest.mark.parametrize(
    ("query", "message"), [("?!", "has no word"), ("pad " * 300, "over the limit"), (4, "be text")]
)
def test_a_bad_search_is_refused(searcher, query, message):
    with pytest.raises(PageqaError, match=message):
        searcher.search(query)


def test_an_open_searcher_sees_each_update(tmp_path, index):
    index(products=PRODUCTS)
    searcher = Searcher(tmp_path / "store")
    assert asins(searcher, "kettle") == []
    index(products=[("asin", "title"), ("NEW", "Steel kettle"), ("BUDS", "Small Plugs")])
    assert asins(searcher, "kettle") == ["NEW"]
    assert (asins(searcher, "tiny"), asins(searcher, "acme plugs")[0]) == ([], "BUDS")
    assert "1 replaced" in index(products=[("asin", "brand"), ("BUDS", "Zenith")])
    assert asins(searcher, "acme") == ["DOCK"]
    assert searcher.search("zenith").products[0].title == "Small Plugs"
    for text in ("It whistles.", "It hums."):
        index(reviews=[("asin", "id", "text"), ("NEW", "r1", text)])
    assert (asins(searcher, "whistles"), asins(searcher, "hums")) == ([], ["NEW"])


def test_what_is_removed_leaves_the_index_and_the_file(tmp_path, index, command):
    store = tmp_path / "store"
    index(products=PRODUCTS)
    before = words_of(store)
    gone = [PRODUCTS[0], ("GONE", "Quokka", "Wombat", "Numbat > Dingo", "Galah")]
    tables = {"products": gone, "reviews": [REVIEWS[0], ("XM5", *REVIEWS[3][1:])]}
    tables["orders"] = [("user_id", "asin"), ("yolanda", "XM4"), ("bob", "GONE")]
    index(**tables)
    command("remove", store, "--product", "GONE")
    command("remove", store, "--user", "ann", "--user", "yolanda")
    assert "orders.csv: 2 left out as removed" in index(**tables)
    assert words_of(store) == before
    held = b"".join(file.read_bytes() for file in store.glob("store.sqlite*")).lower()
    assert not [word for word in b"zanzibar quokka wombat dingo yolanda".split() if word in held]


def test_orders_alone_make_a_store_and_count_once_their_product_is_there(tmp_path, index):
    said = index(orders=[*ORDERS, ("ann", "DOCK"), ("", "XM4"), ("guest", "XM4")])
    assert "4 added, 1 unchanged, 2 without a user, 5 of products that the store lacks" in said
    searcher = Searcher(tmp_path / "store")
    assert asins(searcher, "audio", user="ann") == []
    index(products=PRODUCTS)
    assert asins(searcher, "audio", user="ann")[0] == "BUDS"


def test_a_variants_reviews_find_its_parent(tmp_path, command):
    record = {"asin": "RED", "parent_asin": "LAMP", "user_id": "ann", "text": "Glows nicely."}
    write_lines(tmp_path / "Home.jsonl.gz", [record, review("POT", "Boils.")])
    write_lines(tmp_path / "meta_Home.jsonl.gz", [{"parent_asin": "LAMP", "title": "Desk lamp"}])
    command("index", tmp_path / "store", "--source", tmp_path, "--category", "Home")
    found = json.loads(command("search", "--model", tmp_path / "store", "--json", "glows"))
    assert [(each["asin"], each["title"]) for each in found["products"]] == [("LAMP", "Desk lamp")]


def test_a_store_of_format_1_is_searched_after_one_update(tmp_path, command):
    with closing(sqlite3.connect(tmp_path / "store.sqlite")) as database:
        database.executescript(Path(__file__).with_name("store-v1.sql").read_text("utf-8"))
    listed = command("list", "products", "--model", tmp_path)
    search = ("search", "--model", tmp_path)
    assert "Run `pageqa index` on it" in command(*search, "cable", fails=True)
    command("index", tmp_path)
    assert "Its reviews mention “cable”." in command(*search, "cable")
    assert command("list", "products", "--model", tmp_path) == listed
    assert "with hybrid, not 'drem'" in command(*search, "--system", "drem", "x", fails=True)
