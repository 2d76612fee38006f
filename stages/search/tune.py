"""Choose a lexical system's settings on validation, and rank the test topics."""

from pathlib import Path

from pipeline.registry import Recipe
from pipeline.search.benchmark.data import Benchmark
from pipeline.search.params import SearchParams
from pipeline.search.rankers.base import Setting, for_every_user
from pipeline.search.runs import Evaluator, Scorer
from pipeline.training.resume import ResumePoint
from stages.common import run
from stages.search.fitting import fit_and_rank


def main(category: str, system: str) -> None:
    fit_and_rank(category, system, _tune)


def _tune(
    recipe: Recipe, benchmark: Benchmark, resume: ResumePoint, folder: Path
) -> tuple[Scorer, Setting]:
    tune = recipe.load()
    setting, rank = tune(benchmark, SearchParams(**recipe.params), Evaluator(benchmark, "valid"))
    return for_every_user(rank), setting


if __name__ == "__main__":
    run(main)
