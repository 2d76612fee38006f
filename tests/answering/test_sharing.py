"""One `Answerer` under threads, and after a fork."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from pageqa import Answerer
from pageqa.folders import open_folder
from pipeline.answering import snippets

pytestmark = pytest.mark.slow

STORED = Path(__file__).with_name("export-v1")
FORKING = """
import os, signal, sys, threading, torch
from pageqa import Answerer

torch.set_num_threads(2)
answerer = Answerer(sys.argv[1], device="cpu")
def work():
    torch.ones(1_000_000).exp().sum()  # Large enough for OpenMP, as a real model is.
    return answerer.answer("Is it?", asin="B000000008", user="A000000000013")
expected = work()

def ask_for_ever():
    while True:
        answerer.answer("Is it loud?", asin="B000000008")
threading.Thread(target=ask_for_ever, daemon=True).start()
for _ in range(3):
    if not os.fork():
        signal.alarm(60)
        found = answerer.answer("Is it?", asin="B000000008", user="A000000000013")
        os._exit(0 if (found.answer, found.history) == (expected.answer, work().history) else 1)
    if os.wait()[1]:
        os._exit(1)
os._exit(0)
"""


def test_each_thread_gets_its_own_users_history(monkeypatch):
    monkeypatch.setattr(snippets, "CACHED_SNIPPETS", 0)
    asked = list(map(json.loads, STORED.with_suffix(".answers.jsonl").read_text().splitlines()))
    users = [row["user"] for row in open_folder(STORED, None).listing("users", "", 8)]
    answerer = Answerer(STORED)

    def ask(user):
        return answerer.answer(asked[0]["question"], asin=asked[0]["asin"], user=user)

    expected = list(map(ask, users))
    assert len({tuple(each.history) for each in expected}) == 8
    with ThreadPoolExecutor(8) as threads:
        assert list(threads.map(ask, users * 10)) == expected * 10


def test_it_answers_after_a_fork_even_if_another_thread_was_answering():
    command = [sys.executable, "-c", FORKING, str(STORED)]
    done = subprocess.run(command, cwd=STORED.parents[2], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
