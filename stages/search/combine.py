"""Index the products, learn a hybrid system's weights, and rank the test topics."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from pipeline.corpus.sources import Kind
from pipeline.layout import Paths, SearchPaths
from pipeline.registry import Recipe
from pipeline.search.benchmark.data import Benchmark
from pipeline.search.benchmark.ragged import NONE
from pipeline.search.hybrid.fitting import Inputs, topic_scorer
from pipeline.search.params import SearchParams
from pipeline.search.runs import Evaluator, Scorer, write_run
from pipeline.training.resume import ResumePoint
from stages.common import run
from stages.search.fitting import fit_and_rank


def main(category: str, system: str) -> None:
    fit_and_rank(category, system, partial(_combine, category))


def _combine(
    category: str, recipe: Recipe, benchmark: Benchmark, resume: ResumePoint, folder: Path
) -> tuple[Scorer, dict[str, Any]]:
    corpus, paths = Paths(category), SearchPaths(category)
    reviews, orders, products = map(corpus.ingested, (Kind.REVIEWS, Kind.ORDERS, Kind.META))
    inputs = Inputs(reviews, orders, products, paths.trained("drem_hgn"))
    hybrid = recipe.load()(benchmark, inputs, SearchParams(**recipe.params), folder)
    score = topic_scorer(hybrid, benchmark)

    test = Evaluator(benchmark, "test")
    no_user = test.run(lambda users, queries: score(np.full_like(users, NONE), queries))
    write_run(folder / paths.no_user_ranking(recipe.name).name, no_user, f"{recipe.name}_no_user")
    valid_map = round(Evaluator(benchmark, "valid").mean_precision(score), 4)
    return score, {"valid_map": valid_map, "weights": hybrid.weights}


if __name__ == "__main__":
    run(main)
