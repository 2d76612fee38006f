"""One question at a time through the Python API, retrieval included."""

import time
from pathlib import Path
from random import Random

from benchmarks.figures import Figure, latency_figures
from pageqa import Answerer
from pageqa.folders import open_folder

QUESTIONS = 100


def latency(model: Path) -> list[Figure]:
    """No two questions share a product, so none finds its snippets already cut."""
    rows = open_folder(model, None).index().listing("questions", "", 0)
    Random(0).shuffle(rows)
    asked = list({row["asin"]: row for row in rows}.values())[: QUESTIONS + 1]
    answerer, times = Answerer(model, device="cpu"), []
    for row in asked:
        start = time.perf_counter()
        answerer.answer(row["question"], asin=row["asin"], user=row["user"])
        times.append(time.perf_counter() - start)
    return latency_figures("One answer", times)
