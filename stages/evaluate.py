"""Score every system's answers and the controls, and test their differences."""

from itertools import product
from pathlib import Path
from typing import Any

import pandas as pd

from pipeline.config import Params, load_params
from pipeline.files import read_json, staged, write_json
from stages.common import WORD_VECTORS, Paths, run, without

with without("torch"):
    from pipeline.evaluation.case_study import case_study
    from pipeline.evaluation.comparison import contrasts, estimates
    from pipeline.evaluation.history_use import history_use
    from pipeline.evaluation.scoring import mean_scores, score_systems, scorer_for
    from pipeline.evaluation.topics import describe_topics


def main(category: str) -> None:
    paths, params = Paths(category), load_params()
    examples = pd.read_parquet(paths.artifacts / "examples.parquet")
    answers = pd.concat(
        pd.read_parquet(paths.artifacts / "answers" / f"{system}-{seed}.parquet").assign(
            system=system, seed=seed
        )
        for system, seed in product(params.systems, params.seeds)
    )
    origin = read_json(WORD_VECTORS / "origin.json")
    vectors = WORD_VECTORS / origin["file"] if "file" in origin else origin.get("package")
    scorer = scorer_for(examples, answers["answer"], vectors, params.evaluate.history_weight)
    scored, resamples = score_systems(answers, scorer), params.evaluate.resamples
    own = answers[answers["history"] == "own"]
    analysis = {
        "vectors": next(iter(origin.values()), "fitted on the training text"),
        "has_ids": scorer.has_ids,
        "seeds": params.seeds,
        "estimates": estimates(scored, resamples),
        "contrasts": contrasts(scored, resamples),
        "contrasts_t5": contrasts(scored, resamples, "page_t5"),
        "history_use": history_use(answers, scorer, resamples),
        "topics": _topics(paths.artifacts / "topics", params, examples),
        "case": case_study(scorer.test, own[own["seed"] == params.seeds[0]]),
    }
    with (
        staged(paths.artifacts / "scored.parquet") as scored_file,
        staged(paths.artifacts / "analysis.json") as analysis_file,
        staged(paths.metrics / "scores.json") as scores_file,
    ):
        scored.merge(own.drop(columns="history"), how="left").to_parquet(scored_file)
        write_json(analysis_file, analysis)
        write_json(scores_file, mean_scores(scored))


def _topics(folder: Path, params: Params, examples: pd.DataFrame) -> dict[str, Any]:
    """PAGE's, or else those of the first system that has any."""
    for system in sorted(params.systems, key="page".__ne__):
        if (found := read_json(folder / f"{system}-{params.seeds[0]}.json")).get("words"):
            return {"system": system, "topics": describe_topics(found, examples)}
    return {}


if __name__ == "__main__":
    run(main)
