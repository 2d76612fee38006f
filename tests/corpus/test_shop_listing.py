import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.corpus.ingest import ingest_table
from pipeline.corpus.sources import Kind
from pipeline.corpus.tables.cells import as_brand, as_paths
from pipeline.errors import PageqaError
from tests.builders import find_data, params_with
from tests.store.shop import PRODUCTS, write_tables

PATH = ["Home & Garden", "Lamps, Lights"]


@pytest.mark.parametrize(
    "cell",
    [
        *(separator.join(PATH) for separator in (" > ", ">", " › ", "/", " | ", " -> ", "\n")),
        "Home &amp; Garden &gt; Lamps, Lights",
        "/Home & Garden/Lamps, Lights/",
        PATH,
        [PATH],
        str(PATH),
        str([PATH]),
    ],
)
def test_a_category_path_reads_the_same_however_it_is_written(cell):
    assert as_paths(cell) == [PATH]


def test_a_cell_may_hold_several_paths_and_a_level_a_slash():
    paths = [["TV", "Audio/Video"], ["Sale", "New"]]
    for cell in ("TV > Audio/Video | Sale > New", ["TV > Audio/Video", "Sale > New"], str(paths)):
        assert as_paths(cell) == paths
    assert as_paths("TV | Audio/Video") == paths[:1]
    assert as_paths("Shop/Men/Tops,Shop/Sale") == [["Shop", "Men", "Tops"], ["Shop", "Sale"]]
    assert as_paths("Tops, Tops > Hoodies") == [["Tops"], ["Tops", "Hoodies"]]


def test_a_stated_separator_alone_parts_paths():
    cell = r"Audio/Video, Home > Pots\, Pans, Sale"
    assert as_paths(cell, ",") == [["Audio/Video"], ["Home", "Pots, Pans"], ["Sale"]]


@pytest.mark.parametrize("cell", [None, "", "N/A", "NULL", float("nan"), True, {"id": 3}])
def test_a_blank_or_misshapen_cell_is_left_out(cell):
    assert (as_paths(cell), as_brand(cell)) == ([], None)


@given(st.text(">|/ ;a[]',\n", max_size=20))
def test_no_level_is_blank(cell):
    assert all(path and all(level.strip() for level in path) for path in as_paths(cell))


def test_products_and_orders_serve_search_without_answers(tmp_path):
    write_tables(tmp_path, products=PRODUCTS)
    with pytest.raises(PageqaError, match=r"for search, products\.csv with reviews\.csv or orders"):
        find_data(tmp_path)
    reader, found = find_data(write_tables(tmp_path, orders=[("asin", "user_id")]))
    assert (reader, found.files[Kind.ORDERS]) == ("tables", [tmp_path / "orders.csv"])
    assert "has no answers.csv" in found.no_questions


def test_a_total_under_the_users_of_orders_is_no_order(tmp_path):
    write_tables(tmp_path, orders=[("user_id", "asin", "price"), ("ann", "A", 5), ("Total", "", 5)])
    params = params_with()
    table = tmp_path / "orders.csv"
    counts = ingest_table(table, Kind.ORDERS, tmp_path / "rows", params.ingest, params.tables)
    assert counts == {"lines": 1, "rows": 1, "dropped": {"malformed": 0}}
