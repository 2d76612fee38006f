"""Raw files to examples.parquet, through the real `dvc repro` in a new project."""

import contextlib
import os
import subprocess
import sys
import time
from collections.abc import Iterable
from itertools import accumulate
from pathlib import Path
from random import Random
from typing import NamedTuple

import psutil
from ruamel.yaml import YAML

from benchmarks.figures import Figure
from pageqa.project.release import create_project
from pipeline.config import load_params
from pipeline.corpus.demo.files import Size, write_demo_file
from pipeline.corpus.readers.registry import READERS
from pipeline.corpus.sources import CORPUS_KINDS, published_path
from pipeline.io.delimited import write_csv
from pipeline.layout import Paths
from pipeline.params import read_yaml
from pipeline.presets import DEMO_PARAMS, Preset, apply_preset

WORDS = [f"word{rank}" for rank in range(5000)]
ZIPF = list(accumulate(1 / (rank + 10) for rank in range(len(WORDS))))
GREETING = "Dear customer, thank you so much for your question about our product."
SIGNATURE = "If you need more help, please write to us at any time. Best wishes from the team."
Row = tuple[str, ...]


class Usage(NamedTuple):
    seconds: float
    cores: float
    peak_gib: float


def watch(command: list[str], folder: Path) -> Usage:
    """Memory is summed over the command's processes, with shared pages counted once on Linux."""
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    start, before, peak = time.perf_counter(), os.times(), 0
    process = psutil.Popen(command, cwd=folder, env=env, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with contextlib.suppress(psutil.Error):
            usages = [each.memory_full_info() for each in [process, *process.children(True)]]
            peak = max(peak, sum(getattr(usage, "pss", usage.rss) for usage in usages))
        time.sleep(0.25)
    if process.returncode:
        sys.exit(f"error: `{' '.join(command)}` failed")
    seconds, after = time.perf_counter() - start, os.times()
    busy = (
        after.children_user + after.children_system - before.children_user - before.children_system
    )
    return Usage(seconds, busy / seconds, peak / 2**30)


def generated_project(folder: Path, reviews: int) -> Path:
    """40 reviews a product and 4 a user; two products in five have a question."""
    project, source = folder / "project", folder / "source"
    create_project(project)
    apply_preset(project / "params.yaml", Preset.DEMO, str(source))
    values = read_yaml(project / "params.yaml")
    values["retrieve"] = {"facts": 5, "history": 5}  # As the direct script has, with no stemmer.
    YAML().dump(values, project / "params.yaml")
    data = load_params(project / "params.yaml").data
    size = Size(
        seed=1,
        products=reviews // 40,
        users=reviews // 4,
        reviews=reviews,
        questions=reviews // 100,
    )
    source.mkdir()
    for kind in CORPUS_KINDS:
        write_demo_file(source / published_path(kind, "Demo", data).name, kind, "Demo", 2018, size)
    return project


def games_project(folder: Path, source: Path) -> Path:
    create_project(folder)
    apply_preset(folder / "params.yaml", Preset.GAMES, str(source.resolve()))
    return folder


def prepare(project: Path, name: str, against_direct: bool) -> list[Figure]:
    params = load_params(project / "params.yaml")
    (category,) = params.categories
    ours = watch(["dvc", "repro", f"retrieve@{category}"], project)
    figures = [
        Figure(f"Preparing {name}", ours.seconds, "s"),
        Figure(f"Preparing {name}: cores busy", ours.cores, "cores"),
        Figure(f"Preparing {name}: peak memory", ours.peak_gib, "GiB"),
    ]
    if against_direct:
        amazon = READERS.recipe("amazon", params.sections()).build()
        found = amazon.find(Path(params.data.source), category)
        files = [str(found.files[kind][0]) for kind in CORPUS_KINDS]
        arguments = [*files, params.split.train_on, str(project / "direct.parquet")]
        direct = watch(["python", "-m", "benchmarks.direct", *arguments], Path(__file__).parents[1])
        figures += [
            Figure(f"Preparing {name}: the direct script", direct.seconds, "s"),
            Figure(f"Preparing {name}: speed-up over it", direct.seconds / ours.seconds, "times"),
        ]
    return figures


def paper_vectors(project: Path) -> Path:
    """A prepared project's examples, with the paper's vocabulary and length limits."""
    values = read_yaml(project / "params.yaml")
    values["vectorize"] = {**read_yaml(DEMO_PARAMS)["vectorize"], "min_count": 1}
    YAML().dump(values, project / "params.yaml")
    (category,) = values["categories"]
    watch(["dvc", "repro", f"vectorize@{category}"], project)
    return Paths(category, project).vectors


def skewed_cases(scratch: Path) -> list[Figure]:
    """Inputs on which a plain search costs reviews times questions."""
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
    write_csv(source / "answers.csv", [("asin", "question", "answer", "user_id"), *answers])
    write_csv(source / "reviews.csv", [("asin", "text", "user_id"), *reviews])
    apply_preset(project / "params.yaml", Preset.GAMES, str(source))
    return project
