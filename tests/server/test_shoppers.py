import asyncio
import hmac
import re
import threading
import time
from pathlib import Path

import pytest
from fastapi import HTTPException

from pageqa.server.shoppers import RateLimit, as_origin, signed_user
from pageqa.server.waiting import WorkQueue
from pipeline.errors import PageqaError

TOKEN = "a-secret-of-some-length"


def signed(user, seconds=3600, token=TOKEN):
    expiry = int(time.time()) + seconds
    signature = hmac.new(token.encode(), f"{expiry}.{user}".encode(), "sha256").hexdigest()
    return f"{expiry}.{signature}.{user}"


@pytest.mark.parametrize(
    ("given", "origin"),
    [
        ("https://Shop.Test/", "https://shop.test"),
        (" https://shop.test:443", "https://shop.test"),
        ("http://localhost:3000", "http://localhost:3000"),
        ("https://bücher.test", "https://xn--bcher-kva.test"),
    ],
)
def test_an_origin_is_written_as_a_browser_sends_it(given, origin):
    assert as_origin(given) == origin


@pytest.mark.parametrize(
    "given",
    ["", "*", "null", "shop.test", "https://*.shop.test", "https://a.test/x", "https://a.test,b"],
)
def test_anything_but_one_origin_is_refused(given):
    with pytest.raises(PageqaError, match="a scheme and one host"):
        as_origin(given)


def test_the_rate_limit_is_for_each_subscriber_and_each_minute():
    now = 0
    limit = RateLimit(2, lambda: now)
    for one, same in [("192.0.2.1", "::ffff:192.0.2.1"), ("2001:db8::1", "2001:db8::2")] * 2:
        limit.count(one)
        limit.count(same)
        now += 20
        with pytest.raises(HTTPException) as refused:
            limit.count(one)
        assert (refused.value.status_code, refused.value.headers["Retry-After"]) == (429, "40")
        limit.count("2001:db8:0:1::1")
        now += 40


@pytest.mark.parametrize("user", ["ann", "jo.sample@example.com", "gid://shop/Customer/5", "Zoë"])
def test_the_docs_show_how_to_sign(user, monkeypatch):
    monkeypatch.setenv("PAGEQA_TOKEN", TOKEN)
    docs, names = (Path(__file__).parents[2] / "docs/widget.md").read_text(), {}
    exec(re.search("```python\n(.*?)```", docs, re.DOTALL)[1], names)
    assert signed_user(names["signed_user"](user), TOKEN) == user


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: "ann", "not of the form"),
        (lambda: 7, "not of the form"),
        (lambda: signed("ann", token="another"), "not signed"),
        (lambda: signed("ann").removesuffix("ann") + "bob", "not signed"),
        (lambda: signed("ann") + "\ud800", "not signed"),
        (lambda: "9" + signed("ann", -5)[1:], "not signed"),
        (lambda: signed("ann", -5), "has expired"),
        (lambda: signed("ann", 10**12), "within a day"),
    ],
)
def test_any_other_id_is_refused(make, cause):
    with pytest.raises(HTTPException, match=f"401.*{cause}"):
        signed_user(make(), TOKEN)


def test_a_request_gives_up_but_its_job_is_finished_if_it_had_begun():
    queue, go_on, done = WorkQueue("jobs", 2, seconds=0.2), threading.Event(), []

    async def requests():
        jobs = [lambda name=name: go_on.wait() and done.append(name) for name in "abc"]
        refusals = await asyncio.gather(*map(queue.run, jobs), return_exceptions=True)
        go_on.set()
        return refusals

    refusals = asyncio.run(requests())
    queue._thread.shutdown()
    assert [each.status_code for each in refusals] == [503] * 3
    assert "Ask again" in refusals[0].detail and "queue of 2 jobs is full" in refusals[2].detail
    assert (done, queue.waiting) == (["a"], 0)
