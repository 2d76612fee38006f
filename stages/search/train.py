"""Train a latent model and rank the test topics, resuming if an identical run was interrupted."""

from pathlib import Path

from pipeline.params import load_section
from pipeline.registry import Recipe
from pipeline.search.benchmark.data import Benchmark
from pipeline.search.runs import Scorer
from pipeline.training.params import RunSettings
from pipeline.training.resume import ResumePoint
from stages.common import run
from stages.search.fitting import fit_and_rank


def main(category: str, system: str) -> None:
    fit_and_rank(category, system, _train)


def _train(
    recipe: Recipe, benchmark: Benchmark, resume: ResumePoint, folder: Path
) -> tuple[Scorer, dict[str, float]]:
    # Here, so that a system which is skipped need not wait for torch.
    from pipeline.search.latent.training import fit_engine

    engine, summary = fit_engine(recipe, benchmark, resume, load_section("run", RunSettings))
    engine.save(folder)
    return engine.score_topics, summary


if __name__ == "__main__":
    run(main)
