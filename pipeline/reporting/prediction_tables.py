"""Another program's answers beside the controls. Metrics are the rows, to fit a terminal."""

from typing import Any

from pipeline.evaluation.plan import EvaluationPlan
from pipeline.reporting.score_tables import DIFFERS, INTERVALS, difference_figure
from pipeline.reporting.tables import Cell, Figure, Table


def prediction_tables(category: str, plan: EvaluationPlan, found: dict[str, Any]) -> list[Table]:
    """`found` is `compare_predictions`'s result."""
    rivals = found["against"]
    means: list[list[Cell]] = []
    differences: list[list[Cell]] = []
    for key, own in found["scores"].items():
        digits, theirs = plan.metrics[key].digits, [rival[key] for rival in rivals.values()]
        yours = Figure(own["mean"], digits, own["interval"])
        means.append([key, yours, *(Figure(each["mean"], digits) for each in theirs)])
        differences.append([key, *(difference_figure(e["difference"], digits) for e in theirs)])
    lower_is_better = [key for key, metric in plan.metrics.items() if metric.better == "lower"]
    notes = [INTERVALS, *(f"Lower {key} is better." for key in lower_is_better)]
    if found["unavailable"]:
        notes.append(f"Unavailable on this data: {', '.join(found['unavailable'])}.")
    paired = [DIFFERS, "Each pair is compared on the examples that both answer."]
    title = f"Your answers to the {category} test set"
    return [
        Table("scores", title, ["Metric", "Yours", *rivals], means, notes),
        Table(
            "differences", "Yours less each other, paired", ["Metric", *rivals], differences, paired
        ),
    ]
