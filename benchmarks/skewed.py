"""Inputs on which a plain search costs reviews times questions."""

import csv
from collections.abc import Iterable
from itertools import accumulate
from pathlib import Path
from random import Random

from benchmarks.data import watch
from benchmarks.figures import Figure
from pageqa.project.creation import create_project
from pipeline.presets import Preset, apply_preset

WORDS = [f"word{rank}" for rank in range(5000)]
ZIPF = list(accumulate(1 / (rank + 10) for rank in range(len(WORDS))))
GREETING = "Dear customer, thank you so much for your question about our product."
SIGNATURE = "If you need more help, please write to us at any time. Best wishes from the team."
Row = tuple[str, ...]


def skewed_cases(scratch: Path) -> list[Figure]:
    random = Random(1)

    def text(length: int) -> str:
        return " ".join(random.choices(WORDS, cum_weights=ZIPF, k=length)) + "."

    popular = _project(
        scratch / "product",
        [("P", text(6), text(20), f"U{number}") for number in range(2000)],
        [("P", f"{text(30)} {text(30)}", f"U{number}") for number in range(20_000)],
    )
    signed = (f"{GREETING} {text(10)} {SIGNATURE}" for _ in range(10_000))
    seller = _project(
        scratch / "seller",
        [(f"P{number}", text(6), answer, "SELLER") for number, answer in enumerate(signed)],
        [(f"P{number}", text(30), f"U{number}") for number in range(10_000)],
    )
    figures = []
    for name, project in [
        ("20,000 reviews and 2,000 questions on one product", popular),
        ("One seller with 10,000 answers", seller),
    ]:
        watch(["dvc", "repro", "chunk@Video_Games"], project)
        for stage in ("select", "retrieve"):
            usage = watch(["python", "-m", f"stages.{stage}", "Video_Games"], project)
            figures.append(Figure(f"{name}: {stage}", usage.seconds, "s"))
    return figures


def _project(folder: Path, answers: Iterable[Row], reviews: Iterable[Row]) -> Path:
    project, source = folder / "project", folder / "source"
    create_project(project)
    source.mkdir()
    for name, rows in {
        "answers.csv": [("asin", "question", "answer", "user_id"), *answers],
        "reviews.csv": [("asin", "text", "user_id"), *reviews],
    }.items():
        with (source / name).open("w", newline="") as file:
            csv.writer(file).writerows(rows)
    apply_preset(project / "params.yaml", Preset.GAMES, str(source))
    return project
