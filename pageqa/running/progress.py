"""What a run prints, and where each stage's own output goes."""

import sys
import time
from collections import Counter
from pathlib import Path
from urllib.parse import quote

from pipeline.layout import LOGS

SHOWN_LINES = 15
RAN, CACHED, CURRENT, FAILED, SKIPPED = "ran", "cached", "unchanged", "failed", "skipped"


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
