"""`make bench`: the CPU figures of docs/performance.md. Run it on an idle machine."""

import sys
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from enum import StrEnum
from multiprocessing import get_context
from pathlib import Path
from typing import Annotated, Any

import typer

from benchmarks import answering, data, finding, model, overview, shop
from benchmarks.figures import Figure, report
from pipeline.layout import Paths
from pipeline.training.hardware import uses_bf16
from pipeline.training.params import TrainSettings


class Part(StrEnum):
    TRAIN = "train"
    DECODE = "decode"
    DATA = "data"
    SKEWED = "skewed"
    ANSWER = "answer"
    SHOP = "shop"
    OVERVIEW = "overview"
    SEARCH = "search"
    FIND = "find"
    FIND_SPEED = "find-speed"


def in_new_process(measure: Callable[..., list[Figure]], *arguments: Any) -> list[Figure]:
    """So that each peak of memory is the measurement's own."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(measure, *arguments).result()


def measure(
    parts: list[Part], games: Path | None, trained: Path | None, phones: Path | None, scratch: Path
) -> Iterator[Figure]:
    precisions = [TrainSettings(precision="fp32")]
    if uses_bf16("auto", model.CPU):
        precisions.append(TrainSettings(precision="bf16"))
    project = data.games_project(scratch / "games", games) if games else None
    if Part.DATA in parts:
        if project:
            yield from data.prepare(project, "Video Games", against_direct=True)
        for reviews in (200_000, 2_000_000):
            generated = data.generated_project(scratch / str(reviews), reviews)
            yield from data.prepare(
                generated, f"{reviews:,} generated reviews", against_direct=True
            )
    if Part.SKEWED in parts:
        yield from data.skewed_cases(scratch / "skewed")
    if Part.TRAIN in parts:
        vectors = data.paper_vectors(project) if project else None
        yield from in_new_process(model.one_core_step)
        for settings in precisions:
            yield from in_new_process(model.full_length_step, settings)
            if vectors:
                yield from in_new_process(model.real_batches, settings, vectors)
    if Part.DECODE in parts:
        yield from in_new_process(model.beam_10)
    if Part.ANSWER in parts and trained:
        is_labelled = Paths("PQA", trained).examples.exists()
        timer = answering.grounded_latency if is_labelled else answering.latency
        yield from in_new_process(timer, trained)
    if Part.SHOP in parts and games:
        yield from shop.shop(scratch / "shop", games)
    if Part.OVERVIEW in parts and games:
        yield from in_new_process(overview.timings, scratch / "overview", games)
    if Part.SEARCH in parts and phones:
        yield from in_new_process(answering.train_and_search, scratch / "search", phones)
    if Part.FIND in parts and games:
        yield from finding.finding(scratch / "find", games)
    if Part.FIND_SPEED in parts and games:
        yield from finding.speed(scratch / "find-speed", games)


def main(
    only: Annotated[list[Part] | None, typer.Option(help="Run just this part.")] = None,
    games: Annotated[
        Path | None,
        typer.Option(exists=True, file_okay=False, help="A folder with the Video Games files."),
    ] = None,
    trained: Annotated[
        Path | None,
        typer.Option(exists=True, file_okay=False, help="A project to time answers in."),
    ] = None,
    cell_phones: Annotated[
        Path | None,
        typer.Option(exists=True, file_okay=False, help="A folder with that search benchmark."),
    ] = None,
    json: Annotated[Path | None, typer.Option(help="Also write the figures here.")] = None,
) -> None:
    if Part.ANSWER in (only or []) and not trained:
        raise typer.BadParameter("--only answer needs --trained")
    if {Part.SHOP, Part.OVERVIEW, Part.FIND, Part.FIND_SPEED} & set(only or []) and not games:
        raise typer.BadParameter("--only shop, overview, find and find-speed need --games")
    if Part.SEARCH in (only or []) and not cell_phones:
        raise typer.BadParameter("--only search needs --cell-phones")
    figures = []
    with tempfile.TemporaryDirectory() as scratch:
        for figure in measure(only or list(Part), games, trained, cell_phones, Path(scratch)):
            print(f"{figure.name}: {figure.value:.4g} {figure.unit}", file=sys.stderr)
            figures.append(figure)
    report(figures, json)


if __name__ == "__main__":
    typer.run(main)
