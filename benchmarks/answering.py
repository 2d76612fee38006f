"""One question or search at a time through the Python API, retrieval included."""

import time
from itertools import pairwise
from pathlib import Path
from random import Random

import pyarrow.parquet as pq

from benchmarks.data import watch
from benchmarks.figures import Figure, latency_figures
from pageqa import Answerer, Searcher
from pageqa.folders import open_folder
from pageqa.project.release import create_project
from pipeline.config import load_params
from pipeline.layout import SEARCH_PIPELINE, Paths, SearchPaths
from pipeline.presets import Preset, apply_preset
from pipeline.search.benchmark.data import Benchmark

QUESTIONS = 100
QUERIES = 300


def grounded_latency(model: Path) -> list[Figure]:
    """From 20 candidates each, in a project that has run the `pqa` preset."""
    test = pq.read_table(Paths("PQA", model).examples, filters=[("split", "=", "test")]).to_pylist()
    answerer, times = Answerer(model, system="grounded", device="cpu"), []
    for row, other in pairwise(test[: QUESTIONS + 2]):
        facts = row["candidates"] + other["candidates"]  # A question has only ten of its own.
        start = time.perf_counter()
        answerer.answer(row["question"], facts=facts)
        times.append(time.perf_counter() - start)
    return latency_figures("One grounded answer from 20 candidates", times)


def latency(model: Path) -> list[Figure]:
    """No two questions share a product, so none finds its snippets already cut."""
    rows = open_folder(model, None).store().listing("questions", "", 0)
    Random(0).shuffle(rows)
    asked = list({row["asin"]: row for row in rows}.values())[: QUESTIONS + 1]
    answerer, times = Answerer(model, device="cpu"), []
    for row in asked:
        start = time.perf_counter()
        answerer.answer(row["question"], asin=row["asin"], user=row["user"])
        times.append(time.perf_counter() - start)
    return latency_figures("One answer", times)


def train_and_search(project: Path, source: Path) -> list[Figure]:
    create_project(project)
    apply_preset(project / "params.yaml", Preset.CELL_PHONES, str(source.resolve()))
    (category,) = load_params(project / "params.yaml").categories
    watch(["dvc", "repro", f"{SEARCH_PIPELINE}:build@{category}"], project)
    used = watch(["dvc", "repro", f"{SEARCH_PIPELINE}:train@{category}-drem_hgn"], project)
    return [
        Figure("Training DREM-HGN and ranking the test topics", used.seconds, "s"),
        Figure("Training DREM-HGN: peak memory", used.peak_gib, "GiB"),
        *search_latency(project, category, "drem_hgn"),
    ]


def search_latency(project: Path, category: str, system: str) -> list[Figure]:
    """Ten products with their reasons, for a random user and query each time."""
    names = Benchmark.load(SearchPaths(category, project).benchmark).names
    searcher, rng, seconds = Searcher(project, system=system, device="cpu"), Random(0), []
    for _ in range(QUERIES + 1):
        query, user = rng.choice(names["query"]), rng.choice(names["user"])
        start = time.perf_counter()
        searcher.search(query, user=user)
        seconds.append(time.perf_counter() - start)
    return latency_figures(f"One search with {system}", seconds)
