"""Runs each stage as soon as those that it needs are done."""

import os
import sys
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from urllib.parse import quote

from dvc.exceptions import DvcException
from dvc.stage import Stage

from pageqa.running.cluster import Cluster
from pageqa.running.ledger import Ledger, uses_device
from pipeline.layout import LOGS

ATTEMPTS = 3  # For a stage whose node is lost. One that fails by itself is not run again.
QUIET_SECONDS = 30
SHOWN_LINES = 15
RAN, CACHED, CURRENT, FAILED, SKIPPED = "ran", "cached", "unchanged", "failed", "skipped"


class Scheduler:
    def __init__(self, ledger: Ledger, cluster: Callable[[], Cluster]) -> None:
        """`cluster` is first called when a command must run, as Ray takes seconds to start."""
        self.progress = Progress(ledger.root, len(ledger.stages))
        self._ledger, self._cluster = ledger, cluster
        self._waiting = list(ledger.stages)
        self._ready: list[Stage] = []
        self._running: dict[object, Stage] = {}
        self._outcomes: dict[Stage, str] = {}
        self._attempts: Counter[Stage] = Counter()
        self._chains = _chain_lengths(ledger)

    def run(self) -> list[str]:
        """The names of the stages that failed."""
        self._admit()
        while self._ready or self._running:
            cluster = self._cluster()
            self._ready.sort(key=lambda stage: -self._chains[stage])
            while self._ready and len(self._running) < cluster.shares.jobs:
                self._start(self._ready.pop(0))
            finished = cluster.finished(list(self._running), QUIET_SECONDS)
            if not finished:
                self.progress.show_running()
            for task in finished:
                self._finish(self._running.pop(task), cluster.failure_of(task))
            self._admit()
        return [stage.addressing for stage, ended in self._outcomes.items() if ended == FAILED]

    def _admit(self) -> None:
        """One pass is enough, as every stage comes after those that it needs."""
        for stage in list(self._waiting):
            before = {self._outcomes.get(need) for need in self._ledger.needs[stage]}
            if None in before:
                continue
            self._waiting.remove(stage)
            if before & {FAILED, SKIPPED}:
                self._end(stage, SKIPPED)
            else:
                self._prepare(stage)

    def _prepare(self, stage: Stage) -> None:
        try:
            if self._ledger.is_current(stage):
                self._end(stage, CURRENT)
            elif self._ledger.restore(stage):
                self._end(stage, CACHED)
            else:
                self._ready.append(stage)
        except DvcException as error:
            self._end(stage, FAILED, str(error))

    def _start(self, stage: Stage) -> None:
        name = stage.addressing
        self.progress.start(name, is_retry=stage in self._attempts)
        self._attempts[stage] += 1
        task = self._cluster().start(
            commands=stage.cmd if isinstance(stage.cmd, list) else stage.cmd.splitlines(),
            folder=Path(stage.wdir),
            log=self.progress.log_of(name),
            settings={"DVC_ROOT": os.getenv("DVC_ROOT", str(self._ledger.root)), "DVC_STAGE": name},
            uses_device=uses_device(stage),
        )
        self._running[task] = stage

    def _finish(self, stage: Stage, failure: str | None) -> None:
        if failure is None and self._attempts[stage] < ATTEMPTS:
            stage.remove_outs()
            self._ready.append(stage)
            return
        if failure is None:
            failure = f"its node or worker was lost {ATTEMPTS} times"
        if not failure:
            try:
                self._ledger.record(stage)
            except DvcException as error:
                failure = str(error)
        self._end(stage, FAILED if failure else RAN, failure)

    def _end(self, stage: Stage, outcome: str, reason: str = "") -> None:
        self._outcomes[stage] = outcome
        self.progress.end(stage.addressing, outcome, reason)


def _chain_lengths(ledger: Ledger) -> dict[Stage, int]:
    """The longest chain of stages that waits for each. Those with the longest start first."""
    lengths = dict.fromkeys(ledger.stages, 0)
    for stage in reversed(ledger.stages):
        for need in ledger.needs[stage]:
            lengths[need] = max(lengths[need], lengths[stage] + 1)
    return lengths


class Progress:
    def __init__(self, root: Path, stages: int) -> None:
        self.outcomes: Counter[str] = Counter()
        self._folder, self._stages = root / LOGS, stages
        self._began = time.monotonic()
        self._started: dict[str, float] = {}

    def log_of(self, name: str) -> Path:
        return self._folder / f"{quote(name.replace('/dvc.yaml:', '.').replace('/', '.'), '@')}.log"

    def start(self, name: str, is_retry: bool) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        self.log_of(name).open("a" if is_retry else "w").close()
        self._started[name] = time.monotonic()
        self._say(f"{'lost its worker, retrying' if is_retry else 'started'} {name}")

    def end(self, name: str, outcome: str, reason: str = "") -> None:
        self.outcomes[outcome] += 1
        started = self._started.pop(name, None)
        took = f" in {time.monotonic() - started:.0f} s" if started else ""
        if outcome != CURRENT:
            self._say(f"{outcome} {name}{took}{': ' if reason else ''}{reason}")
        lines = self._lines_of(name) if started else []
        if outcome == FAILED and lines:
            shown = [*lines[-SHOWN_LINES:], f"The whole log is {self.log_of(name)}"]
        else:
            shown = [line for line in lines if line.startswith("warning:")]
        for line in shown:
            print(f"    {line}", file=sys.stderr, flush=True)

    def show_running(self) -> None:
        for name in self._started:
            lines = self._lines_of(name) or ["waiting for a node with its cores and GPUs free"]
            self._say(f"{name}: {lines[-1]}")

    def summary(self) -> str:
        counts = ", ".join(f"{count} {outcome}" for outcome, count in self.outcomes.items())
        return f"{self._stages} stages in {time.monotonic() - self._began:.0f} s: {counts}."

    def _lines_of(self, name: str) -> list[str]:
        text = self.log_of(name).read_text(encoding="utf-8", errors="replace")
        return [line for line in text.splitlines() if line.strip()]

    def _say(self, text: str) -> None:
        print(f"[{self.outcomes.total()}/{self._stages}] {text}", flush=True)
