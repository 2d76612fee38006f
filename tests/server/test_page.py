"""The server's own page in Chromium, on a phone's screen."""

import pytest
from playwright.sync_api import expect

from pipeline.store.indexing import index_store
from tests.browser import needs_browser
from tests.store.shop import write_tables

pytestmark = [pytest.mark.slow, needs_browser]
# Cleaning takes real tags out, so this is what is left of an escaped one.
MARKUP = "<zz onclick=document.title=1>"


@pytest.fixture(scope="module", autouse=True)
def stocked(store):
    products = [("asin", "title"), ("CASE", "Carrying case for the desk fan")]
    products += [("FAN", "Desk fan"), ("M1", f"Mug {MARKUP}"), ("M2", f"Mug {MARKUP}")]
    reviews = [("asin", "text"), ("FAN", "It is quiet.")]
    reviews += [("CASE", f"It holds {number} things.") for number in range(3)]
    reviews += [("M1", "A fine mug."), ("M2", "A tall mug."), ("M2", "It chips.")]
    tables = write_tables(store.parent / "more", products=products, reviews=reviews)
    index_store(store, str(tables))


def expect_product(page, asin):
    expect(page.locator("#widget")).to_have_attribute("asin", asin)


def ask(page, question):
    page.get_by_label("Ask about this product").fill(question)
    page.keyboard.press("Enter")


def test_by_keyboard_alone_from_a_misspelt_name_to_an_answer_that_names_it(page, server):
    loaded = []
    page.on("request", lambda request: loaded.append(request.url))
    page.goto(server.page)
    expect(page).to_have_url(f"{server.url}/")
    page.keyboard.type("etoile desk lampp\n")
    expect(page.get_by_label("Ask about this product")).to_be_focused()
    page.keyboard.type("Is the cable long?\n")
    expect(page.get_by_role("status")).to_contain_text("Étoile desk lampIs the cable long?Yes.")
    expect(page.locator("#sources figcaption")).to_have_text(
        "Review · says yes · rated 4 · 2024-06-05"
    )
    ask(page, "Is it waterproof?")
    expect(page.locator("#answer")).to_have_text("No answer was found.")
    page.get_by_role("combobox").fill("desk fan")
    expect(page.get_by_role("status")).to_be_empty()
    page.keyboard.press("Tab")
    expect_product(page, "FAN")
    page.get_by_role("combobox").fill("ket")
    expect(page.get_by_role("option")).to_have_text(["Steel kettleKETTLE · 1 review · rated 2.0"])
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Tab")
    expect_product(page, "KETTLE")
    assert all(url.startswith(server.url) for url in loaded)


def test_a_click_on_ask_asks_while_the_list_is_open(page, server):
    page.goto(server.url)
    page.get_by_label("Ask about this product").fill("Is the shade washable?")
    page.get_by_role("combobox").fill("zzzz")
    page.get_by_role("button", name="Ask").click()
    expect(page.get_by_role("status")).to_have_text("Choose a product first.")
    expect(page.locator("#status")).to_contain_text("No product matches.")
    page.get_by_role("combobox").fill("lamp")
    expect(page.get_by_role("listbox")).to_be_visible()
    page.get_by_role("button", name="Ask").click(delay=50)
    expect(page.locator("#answer")).to_contain_text("No.")


def test_namesakes_are_told_apart_and_their_titles_stay_text(page, server):
    page.goto(server.url)
    page.get_by_role("combobox").fill(f"Mug {MARKUP}")
    page.keyboard.press("Tab")
    page.get_by_role("option").filter(has_text="M2 · 2 reviews").tap()
    expect_product(page, "M2")
    assert page.locator("zz").count() == 0 and page.title() == "Ask about a product"
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_a_user_needs_the_token_as_typed_or_in_the_printed_address(page, server):
    page.goto(server.url)
    page.get_by_role("option").filter(has_text="lamp").tap()
    page.get_by_text("Ask as a customer").tap()
    page.get_by_label("Their user id").fill("ann")
    page.get_by_label("token").fill("wrong")
    page.keyboard.press("Enter")
    expect(page.locator("#status")).to_have_text("That token is wrong.")
    expect(page.get_by_label("token")).to_be_focused()
    page.goto(server.page)
    expect(page.get_by_label("token")).to_be_hidden()
    with page.expect_response("**/widget/answer") as reply:
        ask(page, "Is the cable long?")
    assert reply.value.ok and reply.value.request.post_data_json["user"] == "ann"
