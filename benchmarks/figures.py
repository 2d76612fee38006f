"""Timing, and the report of what was measured."""

import json
import platform
import re
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from pipeline.runtime.parallel import core_count


class Figure(NamedTuple):
    name: str
    value: float
    unit: str


def median_seconds(work: Callable[[], object], repeats: int, warm_ups: int = 1) -> float:
    times = []
    for _ in range(warm_ups + repeats):
        start = time.perf_counter()
        work()
        if torch.cuda.is_initialized():
            torch.cuda.synchronize()
        times.append(time.perf_counter() - start)
    return statistics.median(times[warm_ups:])


def latency_figures(name: str, seconds: list[float]) -> list[Figure]:
    """The first time is left out, as a warm-up."""
    median, slow = 1000 * np.percentile(seconds[1:], [50, 95])
    return [
        Figure(f"{name}, warm: median", median, "ms"),
        Figure(f"{name}, warm: 95th percentile", slow, "ms"),
    ]


def describe_hardware() -> str:
    info = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    parts = [f"{named[1] if named else platform.machine()}, {core_count()} cores"]
    if torch.cuda.is_available():
        parts.append(torch.cuda.get_device_name())
    return "; ".join([*parts, f"torch {torch.__version__}"])


def report(figures: list[Figure], json_path: Path | None) -> None:
    hardware, width = describe_hardware(), max(len(figure.name) for figure in figures)
    print(f"\n{hardware}\n\n| {'Figure':{width}} |      Value | Unit    |")
    print(f"|-{'-' * width}-|-----------:|---------|")
    for name, value, unit in figures:
        print(f"| {name:{width}} | {value:10.4g} | {unit:7} |")
    rows = ",\n    ".join(json.dumps(figure._asdict()) for figure in figures)
    text = f'{{\n  "hardware": {json.dumps(hardware)},\n  "figures": [\n    {rows}\n  ]\n}}\n'
    print(f"\n{text}", end="")
    if json_path:
        json_path.write_text(text)
