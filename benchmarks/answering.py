"""One question at a time through the Python API, retrieval included."""

import time
from itertools import pairwise
from pathlib import Path
from random import Random

import pyarrow.parquet as pq

from benchmarks.figures import Figure, latency_figures
from pageqa import Answerer
from pageqa.folders import open_folder
from pipeline.layout import Paths

QUESTIONS = 100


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
