"""Score every system's answers and the controls, and test their differences."""

from dataclasses import asdict, replace
from typing import Any

import pandas as pd

from pipeline.errors import print_warning
from pipeline.evaluation.analysis import analyse
from pipeline.evaluation.params import EvaluateParams
from pipeline.evaluation.plan import EvaluationPlan
from pipeline.evaluation.prediction_files import outside_answers
from pipeline.evaluation.scoring import mean_scores, score_systems, scorer_for
from pipeline.io.delimited import write_csv
from pipeline.io.files import read_json, staged, write_json
from pipeline.layout import EVALUATION_PLAN, ORIGIN, WORD_VECTORS, Paths
from pipeline.params import load_section
from pipeline.systems.answer_tables import read_answers
from pipeline.training.params import RunSettings
from stages.common import run


def main(category: str) -> None:
    paths, params = Paths(category), load_section("evaluate", EvaluateParams)
    plan = EvaluationPlan.from_json(read_json(EVALUATION_PLAN))
    examples, device = pd.read_parquet(paths.examples), load_section("run", RunSettings).device
    answers = read_answers(paths, plan.labels, plan.seeds)
    topics = {name: read_json(paths.topics(f"{name}-{plan.seeds[0]}")) for name in plan.labels}
    outside = outside_answers(paths, examples, plan)
    answers, plan = pd.concat([answers, *outside.values()]), plan.with_outside(outside)
    swapped = pd.read_parquet(paths.swapped, columns=["example_id", "split", "history"])
    origin = read_json(WORD_VECTORS / ORIGIN)
    vectors = WORD_VECTORS / origin["file"] if "file" in origin else origin.get("package")

    scorer = scorer_for(examples, plan, answers["answer"], vectors, device)
    scored = score_systems(answers, scorer)
    analysis: dict[str, Any] = {
        "plan": asdict(replace(plan, metric_recipes=[])),  # The tables need no metric's code.
        "outside": list(outside),
        "vectors": origin.get("file") or origin.get("package") or "fitted on the training text",
        **analyse(answers, scored, topics, swapped, scorer, params.resamples),
    }
    for system, warning in analysis["warnings"].items():
        print_warning(f"{system} is {warning}.")
    own = answers[answers["history"] == "own"].drop(columns="history")
    with (
        staged(paths.scored) as scored_file,
        staged(paths.analysis) as analysis_file,
        staged(paths.scores) as scores_file,
        staged(paths.precision_curve) as curve_file,
    ):
        scored.merge(own, how="left").to_parquet(scored_file)
        write_json(analysis_file, analysis)
        write_json(scores_file, mean_scores(scored, plan.metrics))
        curves = analysis["precision_curves"]
        points = [(system, *point) for system, curve in curves.items() for point in curve]
        write_csv(curve_file, [("system", "coverage", "precision"), *points])


if __name__ == "__main__":
    run(main)
