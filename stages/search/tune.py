"""Choose a lexical system's settings on validation, and rank the test topics."""

from functools import partial
from pathlib import Path

from pipeline.search.benchmark.data import Benchmark
from pipeline.search.params import SearchParams
from pipeline.search.rankers.lambdamart import tune_lambdamart
from pipeline.search.rankers.lexical import documents, tune_bm25, tune_ql
from pipeline.search.rankers.tuning import Setting, for_every_user
from pipeline.search.runs import Judge, Scorer
from stages.common import run
from stages.search.systems import fit_and_rank


def main(category: str, system: str) -> None:
    fit_and_rank(category, system, partial(_tune, system))


def _tune(
    system: str, benchmark: Benchmark, params: SearchParams, folder: Path
) -> tuple[Scorer, Setting]:
    valid = Judge(benchmark, "valid")
    if system == "lambdamart":
        setting, rank = tune_lambdamart(benchmark, params, valid)
    else:
        tune = {"ql": tune_ql, "bm25": tune_bm25}[system]
        setting, rank = tune(documents(benchmark), params.lexical, valid)
    return for_every_user(rank), setting


if __name__ == "__main__":
    run(main)
