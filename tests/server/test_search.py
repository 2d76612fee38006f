import pytest

from pipeline.store.indexing import index_store
from tests.server.process import running
from tests.store.shop import write_tables

pytestmark = pytest.mark.slow


def search(server, **body):
    return server.request("POST", "/v1/search", json=body)


@pytest.fixture(scope="module")
def stocked(server, store):
    """These arrive while the server is running."""
    assert search(server, query="teapot").json()["products"] == []
    products = [
        ("asin", "title", "brand"),
        ("POT1", "Teapot", "Other"),
        ("POT2", "Teapot", "Acme"),
        ("SECRET", "Embarrassing thing", "Acme"),
    ]
    orders = [("user_id", "asin"), ("4711", "SECRET")]
    index_store(store, str(write_tables(store.parent / "more", products=products, orders=orders)))
    return server


def test_a_search_is_personal_but_shows_no_purchase_and_no_user(stocked):
    reply = search(stocked, query="teapot", user_id=4711, top=1)
    found = reply.json()
    assert (found["personalised"], found["products"][0]["asin"]) == (True, "POT2")
    reasons = [reason["relation"] for reason in found["products"][0]["reasons"]]
    assert reasons == ["in_title", "purchases"]
    assert "4711" not in reply.text and "Embarrassing" not in reply.text
    assert "stranger" not in search(stocked, query="teapot", user="stranger").text
    assert "/v1/search 200" in stocked.log and "teapot" not in stocked.log


def test_purchases_are_shown_on_request_and_a_token_guards_them(stocked, store, tmp_path):
    token, body = "a-secret-of-some-length", {"query": "teapot", "user": "4711"}
    with running(store, tmp_path, "--show-history", PAGEQA_TOKEN=token) as server:
        assert search(server, **body).status_code == 401
        headers = {"Authorization": f"Bearer {token}"}
        assert (
            "Embarrassing" in server.request("POST", "/v1/search", json=body, headers=headers).text
        )


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (["lamp"], "must be a JSON object"),
        ({"q": "lamp"}, "needs a `query`"),
        ({"query": ""}, "has no word"),
        ({"query": ["lamp"]}, "must be text"),
        ({"query": "lamp " * 300}, "over the limit"),
        ({"query": "lamp", "top": 0}, "from 1 to 100"),
        ({"query": "lamp", "top": True}, "from 1 to 100"),
    ],
)
def test_a_bad_search_gets_its_cause(server, body, cause):
    reply = server.request("POST", "/v1/search", json=body)
    assert (reply.status_code, cause in reply.json()["detail"]) == (422, True)
