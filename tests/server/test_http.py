import json
import re
import signal
import socket
import sys
from pathlib import Path

import pytest

from pageqa.commands import serve
from pipeline.answering.question_log import logged_entries
from tests.server.process import held_up, running, wait_until
from tests.store.shop import write_tables

pytestmark = pytest.mark.slow

EXPORT = Path(__file__).parents[1] / "answering/export-v1"
TOKEN = "a-secret-of-some-length"
QUESTIONS = {
    "Is the cable long?": "r1",
    "Is the shade washable?": "r2",
    "Is it dimmable?": "a1",
    "Bulb?": None,
}


def assert_each_has_its_own_answer(replies):
    found = [reply.result().json() for reply in replies]
    assert {each["question"]: each["citations"][0]["id"] for each in found} == QUESTIONS


def test_a_reply_holds_no_history_and_no_user_and_the_log_no_question(server):
    reply = server.ask("Is the cable long?", user="ann", id=7)
    found = reply.json()
    assert (found["id"], found["verdict"], found["personalised"]) == (7, "yes", True)
    assert found["citations"][0]["url"] == "https://shop.test/r1"
    assert "ann" not in reply.text and "Zanzibar" not in reply.text
    assert "stranger" not in server.ask("Is the cable long?", user="stranger").text
    server.request("GET", "/cable?question=cable")
    assert "/v1/answer 200" in server.log and "cable" not in server.log


def test_requests_share_a_batch_and_a_full_queue_holds_up_no_refusal(server):
    batches = server.metric("pageqa_batch_questions_count")
    with held_up(server, QUESTIONS) as replies:
        full = server.ask("One more?")
        assert (full.status_code, full.headers["Retry-After"]) == (503, "1")
        assert "queue of 4 questions is full" in full.text
        assert server.ask("Is it?", "nothing").status_code == 404
        assert server.request("GET", "/health").json()["status"] == "ok"
    assert_each_has_its_own_answer(replies)
    assert server.metric("pageqa_batch_questions_count") == batches + 2


def test_one_failure_spoils_no_other_request_of_its_batch(server):
    with held_up(server, ["Will it explode?", "Is the cable long?"]) as (bad, good):
        pass
    assert (bad.result().status_code, good.result().json()["verdict"]) == (500, "yes")
    assert "ValueError" in server.log and "Will it" not in server.log + bad.result().text


def test_a_batch_keeps_its_order_and_names_a_bad_question(server):
    def ask(batch):
        return server.request("POST", "/v1/answers", json=batch)

    batch = [{"question": text, "asin": "LAMP", "id": text} for text in QUESTIONS]
    assert [(each["id"], each["question"]) for each in ask(batch).json()] == [
        (text, text) for text in QUESTIONS
    ]
    refused = ask([batch[0], {"question": "Is it?", "asin": "nothing"}])
    assert refused.status_code == 404 and "question 2: unknown product" in refused.text
    assert [ask(each).status_code for each in ([], batch * 2, batch[0])] == [200, 413, 422]


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b'{"question": ', 422, "not valid JSON"),
        (b"", 422, "not valid JSON"),
        (b"\xff", 422, "in UTF-8"),
        (b"[" * 100_000, 422, "nested more than"),
        (b"[]", 422, "must be a JSON object"),
        (b'{"question": 3, "asin": "LAMP"}', 422, "question is missing or is not text"),
        (b'{"question": "Is it?"}', 422, "give the product's asin"),
        (b'{"question": "Is it?", "asin": "\\ud800"}', 422, "is not an id"),
        (b'{"question": "Is it?", "asin": "LAMP", "ASIN": "A"}', 422, "two keys differ"),
        (b'{"question": "Is it?", "asin": "x\' OR 1=1 --"}', 404, "unknown product"),
        (
            b'\xef\xbb\xbf{"Question": "Is \\ud800?", "asin": "LAMP", "id": "\\ud800"}',
            200,
            "No answer was found",
        ),
        (b" " * (2**20 + 1), 413, "over the limit of 1,048,576 bytes"),
        ([b" " * 2**19] * 3, 413, "over the limit"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_bad_input_gets_its_status_and_cause(server, body, status, cause):
    reply = server.request("POST", "/v1/answer", data=iter(body) if type(body) is list else body)
    assert reply.status_code == status and cause in reply.text


def test_it_sees_an_update_and_a_removal(server, store, command, tmp_path):
    assert server.ask("Is it blue?", "MUG").status_code == 404
    tables = write_tables(tmp_path, reviews=[("asin", "text", "id"), ("MUG", "It is blue.", "m")])
    command("index", store, "--source", tables)
    assert server.ask("Is it blue?", "MUG").json()["verdict"] == "yes"
    assert server.request("GET", "/v1/products?search=mug").json()[0]["posts"] == 1
    command("remove", store, "--post", "m")
    assert server.ask("Is it blue?", "MUG").json()["abstained"]


def test_its_docs_describe_what_it_sends(server):
    spec = server.request("GET", "/openapi.json").json()
    found, schemas = server.ask("Is the cable long?").json(), spec["components"]["schemas"]
    assert schemas["Answer"]["properties"].keys() == found.keys()
    assert schemas["Citation"]["properties"].keys() == found["citations"][0].keys()
    assert "Every field is plain text" in spec["info"]["description"]
    assert "https://" not in server.request("GET", "/docs").text


def test_without_a_token_it_answers_only_under_a_loopback_name(server):
    def status(host):
        return server.request("GET", "/v1/products", headers={"Host": host}).status_code

    assert list(map(status, ["localhost:1", "[::1]:1", "shop.test"])) == [200, 200, 403]


@pytest.mark.parametrize("key", ["user", "USER", "user_id", "User ID", "userId", "user-id"])
def test_naming_a_user_needs_the_token_that_the_server_made(server, key):
    asked = {"question": "Is the cable long?", "asin": "LAMP"}

    def replies(user, **options):
        bodies = {
            "answer": asked | {key: user},
            "answers": [asked, asked | {key: user}],
            "search": {"query": "lamp", key: user},
        }
        return [server.request("POST", f"/v1/{to}", json=bodies[to], **options) for to in bodies]

    for headers in [{}, {"Authorization": "Bearer "}, {"Authorization": f"Bearer {TOKEN}"}]:
        known, *others = (replies(user, headers=headers) for user in ["ann", "nobody", 0, 7.0])
        assert [reply.status_code for reply in known] == [401] * 3
        assert {reply.text for each in others for reply in each} == {known[0].text}
    assert all(reply.ok for user in [None, " "] for reply in replies(user, headers={}))
    assert replies("ann")[0].json()["personalised"]
    assert len(server.token) >= 32 and server.token not in server.log


def test_what_needs_no_token_tells_nothing_of_a_user(server):
    server.ask("Is the cable long?", user="ann")
    asked = {"question": "Is the cable long?", "asin": "LAMP"}
    replies = [server.request("POST", "/v1/answer?user=ann", json=asked, headers={})]
    for route in ["/metrics", "/v1/products", "/v1/products?search=ann", "/health"]:
        replies.append(server.request("GET", route, headers={}))
    assert not replies[0].json()["personalised"]
    assert all(reply.ok and not re.search(r"\bann\b", reply.text) for reply in replies)


def test_by_default_no_other_origin_may_ask_and_no_question_is_kept(server, store):
    asked = {"question": "Is the cable long?", "asin": "LAMP"}
    for origin, status in {"https://shop.test": 403, "null": 403, server.url: 200}.items():
        reply = server.request("POST", "/widget/answer", json=asked, headers={"Origin": origin})
        assert reply.status_code == status and "Access-Control-Allow-Origin" not in reply.headers
    assert "log_id" not in server.ask("Is it?").json() and logged_entries(store) is None
    refused = server.request("POST", "/v1/feedback", json={"log_id": "a"})
    assert refused.status_code == 404 and "--log-questions" in refused.text


def test_a_token_guards_the_data_and_the_operator_may_show_more(store, tmp_path):
    options = "--show-history", "--log-questions"
    with running(store, tmp_path, *options, PAGEQA_TOKEN=TOKEN) as server:
        for method, route in [("POST", "/v1/answer"), ("POST", "/v1/answers"), ("GET", "/metrics")]:
            for header in ["", "Bearer", "Bearer wröng", TOKEN]:
                reply = server.request(method, route, headers={"Authorization": header})
                assert reply.status_code == 401
        assert server.request("GET", "/v1/products").status_code == 401
        assert server.page == f"{server.url}/"
        assert server.request("HEAD", "/health").status_code == 200
        assert server.request("GET", "/health").ok and server.request("GET", "/").ok
        asked = {"question": "Is the cable long?", "asin": "LAMP", "user": "ann"}
        headers = {"Authorization": f"Bearer {TOKEN}"}
        found = server.request("POST", "/v1/answer", json=asked, headers=headers).json()
        assert found["user"] == "ann" and "Zanzibar" in str(found["history"])
        assert "Is the cable long?" in server.log and TOKEN not in server.log


def test_it_finishes_every_request_before_it_stops(store, tmp_path):
    with running(store, tmp_path) as server:

        def is_closed():
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", int(server.url.rpartition(":")[2])))

        with held_up(server, QUESTIONS) as replies:
            server.process.send_signal(signal.SIGTERM)
            wait_until(is_closed)
        assert_each_has_its_own_answer(replies)
        assert server.process.wait(60) in (0, -signal.SIGTERM)


def test_an_export_answers_as_the_command_does(tmp_path, command):
    asked = json.loads(EXPORT.with_suffix(".answers.jsonl").read_text().splitlines()[0])
    asked = {key: asked[key] for key in ("question", "asin", "user")}
    (tmp_path / "asked.jsonl").write_text(json.dumps(asked))
    expected = json.loads(command("answer", "--model", EXPORT, "--batch", tmp_path / "asked.jsonl"))
    program = sys.executable, "-m", "pageqa"
    with running(EXPORT, tmp_path, "--show-history", program=program) as server:
        assert server.request("POST", "/v1/answer", json=asked).json() == expected
        assert server.request("GET", "/v1/products").json()


def test_it_refuses_to_start_unsafely_or_without_what_it_needs(store, command, monkeypatch):
    def refusal(*options):
        return command("serve", "--model", store, *options, fails=True)

    monkeypatch.delenv("PAGEQA_TOKEN", raising=False)
    assert "Put a secret in PAGEQA_TOKEN" in refusal("--host", "0.0.0.0")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "cannot listen on" in refusal("--port", taken.getsockname()[1])
    assert "a scheme and one host" in refusal("--allow-origin", "*")
    monkeypatch.setenv("PAGEQA_TOKEN", "short")
    assert "at least 16" in refusal()
    monkeypatch.setattr(serve, "find_spec", lambda name: None)
    assert "pip install '.[serve]'" in refusal()
