"""A real `pageqa serve` process on a free port."""

import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import requests

CHECKOUT = Path(__file__).parents[2]
# Plain rules stand in for the published models. They wait while the file `GATE` exists.
WITH_STAND_INS = """
import os, sys, time
from pageqa import Answerer
from pageqa.cli import app
from pipeline.answering import planning
from pipeline.errors import PageqaError
from tests.grounding.stand_ins import WordReader, use_stand_ins

def wait_at(gate):
    while os.path.exists(gate):
        open(gate + "-reached", "w").close()
        time.sleep(0.01)

def gated_overview(self, asin=None, overview=Answerer.overview, **more):
    if asin and not self.has_overview(asin):
        wait_at(os.environ["GATE"] + "-overview")
    return overview(self, asin, **more)

class Gated(WordReader):
    def read(self, asked, facts):
        wait_at(os.environ["GATE"])
        if "explode" in asked:
            raise ValueError(asked, facts)
        if "vanish" in asked:
            raise PageqaError("/srv/model is gone")
        return super().read(asked, facts)

use_stand_ins(setattr, Gated)
Answerer.overview = gated_overview
planning.overview_wanted = lambda asked, _: "both" if "pros" in asked else None
app(sys.argv[1:])
"""


class Server:
    def __init__(self, process, scratch):
        self.process, self.gate, self._log = process, scratch / "gate", scratch / "log"
        line = process.stdout.readline()
        assert line.startswith("Serving on"), self.log
        self.url = line.split()[-1]
        self.page = process.stdout.readline().split()[-1]
        self.token = self.page.partition("#token=")[2]

    @property
    def log(self):
        return self._log.read_text()

    def request(self, method, route, **options):
        """With the token that the server printed, unless `headers` are given."""
        options.setdefault("headers", {"Authorization": f"Bearer {self.token}"})
        with requests.Session() as session:
            session.trust_env = False  # No proxy.
            return session.request(method, self.url + route, timeout=120, **options)

    def ask(self, question, asin="LAMP", **more):
        return self.request("POST", "/v1/answer", json={"question": question, "asin": asin} | more)

    def metric(self, name):
        lines = self.request("GET", "/metrics").text.splitlines()
        return sum(float(line.split()[-1]) for line in lines if line.startswith(name))


@contextmanager
def running(model, scratch, *options, program=(sys.executable, "-c", WITH_STAND_INS), **env):
    command = [*program, "serve", "--model", model, "--port", "0", *options]
    env = os.environ | {"GATE": str(scratch / "gate"), "PAGEQA_TOKEN": ""} | env
    folder = CHECKOUT if WITH_STAND_INS in program else scratch
    with (
        (scratch / "log").open("w") as log,
        subprocess.Popen(
            command, cwd=folder, env=env, stdout=subprocess.PIPE, stderr=log, text=True
        ) as process,
    ):
        try:
            yield Server(process, scratch)
        finally:
            process.kill()


@contextmanager
def held_up(server, questions):
    """One request is in the model, and one for each question is in the queue."""
    reached = server.gate.with_name("gate-reached")
    reached.unlink(missing_ok=True)
    server.gate.touch()
    with ThreadPoolExecutor(1 + len(questions)) as threads:
        try:
            first = threads.submit(server.ask, "Is it first?")
            wait_until(reached.exists)
            replies = [threads.submit(server.ask, question) for question in questions]
            wait_until(lambda: server.metric("pageqa_queue_questions") == len(questions))
            yield replies
        finally:
            server.gate.unlink()
    assert first.result().status_code == 200


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)
