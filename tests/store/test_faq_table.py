import sqlite3

import pytest

from pipeline.store.reading import FaqEntry, Store
from tests.store.shop import PRODUCTS, on_disk

HEADER = ("asin", "question", "answer", "decline")
FAQ = [
    HEADER,
    ("", "Can I return it?", "Yes. Write to help@shop.test.", ""),
    ("LAMP", "Is it dimmable?", "<p>No.</p>", "no"),
    ("lamp", "Is it safe for a baby?", "", "YES"),
    ("KETTLE", "Is it loud?", "None of ours is.", ""),
]
RETURNS = FaqEntry("Can I return it?", "Yes. Write to help@shop.test.")
DIMMING = FaqEntry("Is it dimmable?", "No.", asin="LAMP")
BABY = FaqEntry("Is it safe for a baby?", "", True, "LAMP")


def test_a_products_entries_come_before_those_for_all(index, folder):
    said = index(products=PRODUCTS, faq=[*FAQ, ("LAMP", "How tall is it?", " - ", "")])
    assert "faq.csv: 4 added, 1 without an answer" in said and "faq: 4" in said
    assert Store(folder).faq("LAMP") == [DIMMING, BABY, RETURNS]


def test_an_update_replaces_and_a_full_export_withdraws(index, folder):
    index(products=PRODUCTS, faq=FAQ)
    assert "1 replaced" in index(faq=[HEADER, ("LAMP", "is it dimmable", "Yes.", "")])
    assert "1 without an answer" in index(faq=[HEADER, ("", RETURNS.question, "", "")])
    assert len(Store(folder).faq("LAMP")) == 3
    assert "1 withdrawn\n  Withdrawn: 'Is it loud?'" in index(faq=FAQ[:-1])
    assert "They stay, as with --partial" in index(faq=FAQ[:2])
    assert "2 withdrawn" in index("--full", faq=[*FAQ[:2], ("LAMP", DIMMING.question, "", "")])
    assert Store(folder).faq("LAMP") == [RETURNS]


def test_an_absent_column_changes_nothing_and_a_draft_is_withdrawn(index, folder):
    index(products=PRODUCTS, faq=FAQ)
    index("--full", faq=[row[:3] for row in FAQ])
    index(faq=[(*HEADER[:3], "status"), ("LAMP", DIMMING.question, "Maybe.", "draft")])
    assert Store(folder).faq("LAMP") == [BABY, RETURNS]


def test_a_family_shares_its_entries_and_the_variant_asked_about_comes_first(index, folder):
    rows = [(name, "How big is it?", name) for name in ("CUP-S", "CUP-L", "MUG-S", "MUG-L")]
    index(faq=[HEADER[:3], *rows])  # Before their products.
    products = [("asin", "title", "parent_asin", "variant", "sku"), ("CUP", "Cup", "", "", "")]
    products += [("CUP-S", "Cup", "CUP", "Small", ""), ("CUP-L", "Cup", "CUP", "Large", "")]
    products += [("MUG", "Mug", "", "Small", "MUG-S"), ("MUG", "Mug", "", "Large", "MUG-L")]
    index(products=products)
    for parent in ("CUP", "MUG"):
        entries = Store(folder).faq(parent, f"{parent}-l")
        assert [(each.answer[-1], each.variant) for each in entries] == [
            ("L", "Large"),
            ("S", "Small"),
        ]
    assert "4 unchanged" in index(faq=[HEADER[:3], *rows])


def test_a_removed_products_entries_go_and_stay_out(index, folder, command):
    index(products=PRODUCTS, faq=FAQ)
    command("remove", folder, "--product", "KETTLE")
    assert "1 left out as removed" in index(faq=FAQ)
    assert b"None of ours" not in on_disk(folder)


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([*FAQ, ("LAMP", "IS IT DIMMABLE", "Yes.", "")], "two answers to 'IS IT DIMMABLE'"),
        ([HEADER, ("LAMP", "Why?", "", "maybe")], "faq.csv:2: decline 'maybe' is not understood"),
        ([HEADER, ("LAMP", "", "Yes.", "")], "faq.csv:2: no question"),
        ([("item", "question", "answer"), ("LAMP", "Why?", "No.")], "Set tables.faq.asin"),
        ([HEADER, ("17", "Why?", "No.", "")], "names none of the listed products"),
    ],
)
def test_what_could_give_a_wrong_answer_is_refused(index, rows, cause):
    assert cause in index(products=PRODUCTS, faq=rows, fails=True)


def test_a_file_that_is_cut_off_changes_nothing(index, folder, command, tmp_path):
    index(products=PRODUCTS, faq=[("question", "answer"), ("Is it safe?", "Yes, if it is dry.")])
    (tmp_path / "FAQs.csv").write_text("question,answer\nIs it safe?,Yes")
    assert "cut off" in command("index", folder, "--source", tmp_path, fails=True)
    assert Store(folder).faq("LAMP") == [FaqEntry("Is it safe?", "Yes, if it is dry.")]


def test_a_faq_that_is_no_table_is_named_and_stops_nothing(store, command, tmp_path):
    (tmp_path / "shop" / "faq.txt").write_text("Ask us anything.")
    said = command("index", store.folder, "--source", tmp_path / "shop", with_notes=True)
    assert "not read: faq.txt" in said


def test_a_store_of_format_3_has_none_until_it_is_given_some(store, index):
    with sqlite3.connect(store.folder / "store.sqlite") as database:
        for table in ("faq", "search_arrays", "synonyms"):
            database.execute(f"DROP TABLE {table}")
        database.execute("PRAGMA user_version = 3")
    database.close()
    assert store.faq("LAMP") == [] and "faq" not in store.counts()
    index(faq=FAQ)
    assert store.faq("LAMP") == [DIMMING, BABY, RETURNS]
