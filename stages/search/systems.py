"""What the stages that fit a system share. A system that does not run leaves only a note."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pipeline.files import read_json, staged, staged_folder, write_json
from pipeline.search.benchmark.data import Benchmark
from pipeline.search.params import SearchParams
from pipeline.search.runs import Judge, Scorer, write_run
from pipeline.search.systems import SYSTEMS
from stages.search.paths import RUN, SETTINGS, SKIPPED, SearchPaths

# It may write more to the folder, and returns what was chosen on validation.
Fit = Callable[[Benchmark, SearchParams, Path], tuple[Scorer, dict[str, Any]]]


def fit_and_rank(category: str, system: str, fit: Fit) -> None:
    paths, recipe = SearchPaths(category), read_json(SETTINGS / f"{system}.json")
    summary: dict[str, Any] = {}
    with staged_folder(paths.system(system)) as folder:
        benchmark = Benchmark.load(paths.benchmark) if recipe else None
        if not benchmark:
            (folder / SKIPPED).write_text("it is not in search.systems")
        elif SYSTEMS[system].needs_text and not benchmark.has_text:
            (folder / SKIPPED).write_text("the benchmark has no review text")
            print(f"note: skipping {system}, as {category} has no review text", file=sys.stderr)
        else:
            score, summary = fit(benchmark, SearchParams(**recipe), folder)
            write_run(folder / RUN, Judge(benchmark, "test").run(score), system)
    with staged(paths.metrics / "training" / f"{system}.json") as file:
        write_json(file, summary)
