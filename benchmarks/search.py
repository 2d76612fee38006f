"""DREM-HGN on a ready benchmark: training through the real stage, then one query at a time."""

import time
from pathlib import Path
from random import Random

from benchmarks.data import watch
from benchmarks.figures import Figure, latency_figures
from pageqa import Searcher
from pageqa.project.creation import create_project
from pipeline.config import load_params
from pipeline.layout import SEARCH_PIPELINE, SearchPaths
from pipeline.presets import Preset, apply_preset
from pipeline.search.benchmark.data import Benchmark

QUERIES = 300


def train_and_search(project: Path, source: Path) -> list[Figure]:
    create_project(project)
    apply_preset(project / "params.yaml", Preset.CELL_PHONES, str(source.resolve()))
    (category,) = load_params(project / "params.yaml").categories
    watch(["dvc", "repro", f"{SEARCH_PIPELINE}:build@{category}"], project)
    used = watch(["dvc", "repro", f"{SEARCH_PIPELINE}:train@{category}-drem_hgn"], project)
    return [
        Figure("Training DREM-HGN and ranking the test topics", used.seconds, "s"),
        Figure("Training DREM-HGN: peak memory", used.peak_gib, "GiB"),
        *latency(project, category, "drem_hgn"),
    ]


def latency(project: Path, category: str, system: str) -> list[Figure]:
    """Ten products with their reasons, for a random user and query each time."""
    names = Benchmark.load(SearchPaths(category, project).benchmark).names
    searcher, rng, seconds = Searcher(project, system=system, device="cpu"), Random(0), []
    for _ in range(QUERIES + 1):
        query, user = rng.choice(names["query"]), rng.choice(names["user"])
        start = time.perf_counter()
        searcher.search(query, user=user)
        seconds.append(time.perf_counter() - start)
    return latency_figures(f"One search with {system}", seconds)
