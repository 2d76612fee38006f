"""The widget's routes, and the widget itself in a shop's page on another origin."""

import html
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler
from itertools import count
from urllib.parse import unquote

import pytest
from playwright.sync_api import expect

from pipeline.answering.question_log import LOG_FILE, logged_entries
from pipeline.store.indexing import index_store
from tests.browser import needs_browser
from tests.server.process import held_up, running, wait_until
from tests.server.test_shoppers import signed
from tests.servers import serving
from tests.store.shop import write_tables

pytestmark = pytest.mark.slow
ASKED = {"question": "Is the cable long?", "asin": "LAMP"}
LIMIT, ADDRESSES = 20, count(1)
MARKUP = "<img src=x onerror=document.title=1>"


class Shop(BaseHTTPRequestHandler):
    """A page's body is its query string."""

    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.send_header("Content-Security-Policy", "style-src 'nonce-shop'")
        self.end_headers()
        style = "<style nonce=shop>body { font-family: serif; color: rgb(1, 2, 3) }</style>"
        body = unquote(self.path.partition("?")[2])
        self.wfile.write(f"<!doctype html><title>Shop</title>{style}<body>{body}".encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture(scope="module")
def shop():
    with serving(Shop) as url:
        yield url


@pytest.fixture(scope="module")
def server(store, shop):
    reviews = [("asin", "text", "url"), ("FAN", "Blue box. The fan is quiet.", f"{shop}/review")]
    reviews += [(asin, "The lid is tight.", "") for asin in ("JAR", "TIN")]
    index_store(store, str(write_tables(store.parent / "more", reviews=reviews)))
    options = "--allow-origin", f"{shop}/", "--rate-limit", str(LIMIT), "--max-queue", "2"
    with running(store, store.parent, *options, "--log-questions", "--show-history") as server:
        yield server


@pytest.fixture
def address():
    """As a proxy reports it. Each test is a shopper of its own."""
    return {"X-Forwarded-For": f"192.0.2.{next(ADDRESSES)}"}


@pytest.fixture
def call(server, shop, address):
    def call(route, body):
        reply = server.request("POST", route, json=body, headers={"Origin": shop} | address)
        is_readable = reply.headers.get("Access-Control-Allow-Origin") == shop
        assert is_readable == route.startswith("/widget/")
        return reply

    return call


@pytest.fixture
def visit(page, server, shop):
    def visit(asin, signed_user=""):
        script = f'<script src="{server.url}/widget/pageqa.js" defer></script>'
        widget = f'<pageqa-widget asin="{asin}" signed-user="{html.escape(signed_user)}">'
        page.goto(f"{shop}/?{script * 2}{widget}</pageqa-widget>")

    return visit


def ask(page, question):
    page.get_by_label("Ask about this product").fill(question)
    page.keyboard.press("Enter")


def test_only_the_widgets_routes_are_open_and_only_to_the_named_origin(server, shop, call):
    assert call("/widget/answer", ASKED).json()["verdict"] == "yes"
    for route in ["answer", "answers", "overview", "search", "feedback"]:
        assert call(f"/v1/{route}", ASKED).status_code == 401
    for route in ["/v1/products", "/v1/suggestions?asin=LAMP", "/choices", "/metrics"]:
        assert server.request("GET", route, headers={"Origin": shop}).status_code == 401
    for headers, status in [({}, 401), ({"Origin": f"{shop}.test"}, 403)]:
        reply = server.request("POST", "/widget/answer", json=ASKED, headers=headers)
        assert reply.status_code == status and "Access-Control-Allow-Origin" not in reply.headers


@pytest.mark.parametrize(
    ("more", "status"),
    [
        ({"facts": ["It is."]}, 422),
        ({"History": ["I have a desk."]}, 422),
        ({"user_id": "ann"}, 422),
        ({"user": "ann"}, 401),
        ({"signed_user": "ann"}, 401),
        ({"asin": None}, 422),
        ({"asin": ["LAMP"]}, 422),
        ({"asin": "nothing"}, 404),
        ({"question": "a" * 9000}, 413),
    ],
)
def test_a_shopper_can_send_nothing_else_and_can_read_each_refusal(call, more, status):
    for route in ["answer", "overview", "suggestions"]:
        assert call(f"/widget/{route}", ASKED | more).status_code == status


def test_a_failure_and_the_rate_limit_can_be_read_too(server, shop, call):
    for question in ["Will it explode?", "Will it vanish?"]:
        failed = call("/widget/answer", ASKED | {"question": question})
        assert failed.status_code == 500 and "the server failed" in failed.text
    assert "/srv/model" in server.log
    assert call("/widget/answer", ASKED | {"question": "a" * 501}).status_code == 422
    replies = (call("/widget/answer", {}) for _ in range(2 * LIMIT + 1))
    refused = next(reply for reply in replies if reply.status_code == 429)
    assert 0 < int(refused.headers["Retry-After"]) <= 60
    assert server.request("POST", "/widget/answer", json=ASKED, headers={"Origin": shop}).ok


def test_a_signed_user_is_heeded_but_nothing_of_theirs_is_sent_or_kept(server, store, call):
    question = "Is the cable long? jo.sample@example.com"
    user = signed("ann", token=server.token)
    reply = call("/widget/answer", ASKED | {"question": question, "signed_user": user})
    assert reply.ok and "ann" not in reply.text.replace(reply.json()["log_id"], "")
    assert not reply.json().keys() & {"facts", "history", "aspects", "notes", "user"}
    assert logged_entries(store)[-1].question == "Is the cable long? [email]"
    assert "[email]" in server.log and "jo.sample" not in server.log


def test_an_answer_can_be_marked_and_a_broken_log_loses_no_answer(server, store):
    def mark(body):
        return server.request("POST", "/v1/feedback", json=body)

    logged = server.ask("Is it dimmable?").json()["log_id"]
    assert not logged_entries(store)[-1].unhelpful
    bodies = [{"log_id": logged}, {"log_id": "other"}, {"log_id": 7}, []]
    assert [mark(body).status_code for body in bodies] == [200, 404, 422, 422]
    assert logged_entries(store)[-1].unhelpful
    (store / LOG_FILE).write_bytes(b"no database" * 100)
    found, refused = server.ask("Is it dimmable?").json(), mark(bodies[0])
    (store / LOG_FILE).unlink()
    assert (found["verdict"], found["log_id"], refused.status_code) == ("yes", None, 503)
    assert "a question was not kept" in server.log and LOG_FILE not in refused.text


def test_a_first_overview_waits_apart_and_its_queue_is_bounded(server):
    def overview(asin):
        return server.request("POST", "/v1/overview", json={"asin": asin})

    stored, gate = overview("LAMP").json(), server.gate.with_name("gate-overview")
    gate.touch()
    with ThreadPoolExecutor(2) as threads:
        try:
            waiting = [threads.submit(overview, "JAR"), threads.submit(server.ask, "pros?", "JAR")]
            wait_until(lambda: server.metric("pageqa_queue_overviews") == 2)
            assert "queue of 2 new overviews is full" in overview("TIN").text
            assert overview("LAMP").json() == stored and overview("nothing").status_code == 404
            assert server.ask("Is the lid tight?", "JAR").json()["verdict"] == "yes"
        finally:
            gate.unlink()
    assert [each.result().json()["asin"] for each in waiting] == ["JAR"] * 2


@needs_browser
def test_by_keyboard_from_a_suggestion_to_feedback_in_the_pages_own_style(page, visit, store):
    visit("LAMP")
    expect(page.get_by_role("button", name="Is it dimmable?")).to_be_visible()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_have_text("Type a question first.")
    for key in ["Tab", "Tab", "Enter"]:
        page.keyboard.press(key)
    expect(page.get_by_role("status")).to_contain_text("About Étoile desk lampIs it dimmable?Yes.")
    expect(page.get_by_role("status")).to_contain_text("1 says yes · 0 say no")
    for part in [page.locator("#answer"), page.get_by_role("textbox")]:
        expect(part).to_have_css("font-family", "serif")
        expect(part).to_have_css("color", "rgb(1, 2, 3)")
    expect(page.get_by_role("textbox")).to_have_css("min-height", "44px")
    page.get_by_role("button", name="This did not help").press("Enter")
    expect(page.get_by_role("button", name="Thank you")).to_be_focused()
    assert logged_entries(store)[-1].unhelpful
    page.evaluate("document.querySelector('pageqa-widget').setAttribute('asin', 'nothing')")
    expect(page.get_by_role("status")).to_be_empty()
    ask(page, "Is it?")
    expect(page.locator("#problem")).to_have_text("There is no information on this product yet.")


@needs_browser
def test_a_full_queue_and_then_an_answer_whose_link_opens_the_review(page, visit, server, shop):
    with page.expect_response(lambda reply: reply.url.endswith("overview") and reply.ok):
        visit("FAN", signed("ann", -5, server.token))
    with held_up(server, ["One?", "Two?"]):
        ask(page, "Is the fan quiet?")
        expect(page.locator("#problem")).to_contain_text("We are busy just now.")
    page.get_by_role("button", name="Ask", exact=True).tap()
    expect(page.locator("#sources blockquote")).to_have_text("Blue box. The fan is quiet.")
    expect(page.locator("#sources mark")).to_have_text("The fan is quiet.")
    expect(page.get_by_role("status")).to_contain_text("Reload the page")
    with page.expect_popup() as opened:
        page.locator("#sources").get_by_role("link", name="Review").tap()
    expect(opened.value).to_have_url(f"{shop}/review")


@needs_browser
def test_no_field_is_markup_and_long_ones_fit_a_phone(page, visit, call):
    found, padding = call("/widget/answer", ASKED).json(), "Some words go here. " * 30
    post = f"😀 {padding}{MARKUP} {'w' * 90} {padding}The end."
    cited = found["citations"][0] | dict.fromkeys(["text", "question", "date", "variant"], MARKUP)
    cited |= {"source": "shop", "passages": [], "post": post}
    urls = ["javascript:1//https://a", " javascript:1", "data:text/html,a", "//shop.test", None]
    citations = [cited | {"url": url} for url in [*urls, "HTTP://shop.test/"]]
    texts = dict.fromkeys(["answer", "title"], MARKUP)
    aspect = {"name": MARKUP * 3, "positive": 1200, "negative": 3, "citations": citations[:1]}
    aspect["estimated"] = True
    replies = {
        "answer": found | texts | {"citations": citations},
        "suggestions": {"title": MARKUP, "questions": [MARKUP * 3]},
        "overview": {"aspects": [aspect], "reviews": 2000, "personalised": False},
    }
    for name, reply in replies.items():
        page.route(f"**/widget/{name}", lambda route, _, reply=reply: route.fulfill(json=reply))
    visit("LAMP")
    page.get_by_role("button", name=MARKUP).tap()
    expect(page.locator("figcaption").first).to_contain_text(f"The shop · {MARKUP} · says yes")
    expect(page.get_by_role("link")).to_have_attribute("href", "HTTP://shop.test/")
    page.get_by_text("about 1,200 for · 3 against").tap()
    expect(page.locator("#overview figcaption")).to_contain_text("praise")
    expect(page.locator("#overview blockquote").first).not_to_contain_text("The end.")
    page.locator("#overview").get_by_text("Read all of it").tap()
    expect(page.locator("#overview blockquote").last).to_have_text(post)
    assert page.locator("img").count() == 0 and page.title() == "Shop"
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


@needs_browser
def test_a_frozen_or_absent_server_gets_a_shoppers_words(page, visit):
    page.clock.install()
    page.route("**/widget/answer", lambda route: None)
    visit("LAMP")
    with page.expect_request("**/widget/answer"):
        ask(page, "Is it?")
    page.clock.fast_forward(30_000)
    expect(page.locator("#problem")).to_have_text("This is taking too long. Please ask again.")
    page.route("**/widget/answer", lambda route: route.abort())
    ask(page, "Is it?")
    expect(page.locator("#problem")).to_contain_text("Answers are not available just now.")
