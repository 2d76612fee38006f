"""One question at a time through the Python API, retrieval included."""

import time
from pathlib import Path
from random import Random

import numpy as np

from benchmarks.figures import Figure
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
        times.append(1000 * (time.perf_counter() - start))
    median, slow = np.percentile(times[1:], [50, 95])
    return [
        Figure("One answer, warm: median", median, "ms"),
        Figure("One answer, warm: 95th percentile", slow, "ms"),
    ]
