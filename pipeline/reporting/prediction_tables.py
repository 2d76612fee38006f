"""Another program's answers beside the controls. Metrics are the rows, to fit a terminal."""

from typing import Any

from pipeline.evaluation.plan import EvaluationPlan
from pipeline.reporting.history_tables import history_tables
from pipeline.reporting.score_tables import DIFFERS, INTERVALS, difference_figure
from pipeline.reporting.tables import Cell, Figure, Table, p_figure


def prediction_tables(
    category: str, plan: EvaluationPlan, found: dict[str, Any], resamples: int
) -> list[Table]:
    """`found` has the results of `compare_predictions` and `history_tests`."""
    rivals = found["against"]
    means: list[list[Cell]] = []
    differences: list[list[Cell]] = []
    p_values: list[list[Cell]] = []
    for key, own in found["scores"].items():
        digits, theirs = plan.metrics[key].digits, [rival[key] for rival in rivals.values()]
        yours = Figure(own["mean"], digits, own["interval"])
        means.append([key, yours, *(Figure(each["mean"], digits) for each in theirs)])
        differences.append([key, *(difference_figure(e["difference"], digits) for e in theirs)])
        p_values.append([key, *(p_figure(each["difference"]["p"], resamples) for each in theirs)])
    notes = [INTERVALS]
    notes += [f"{key}: {each.about}" for key, each in plan.metrics.items() if each.sign < 0]
    if found["unavailable"]:
        notes.append(f"Unavailable on this data: {', '.join(found['unavailable'])}.")
    paired = [DIFFERS, "Each pair is compared on the examples that both answer."]
    title = f"Your answers to the {category} test set"
    if found["answered"] < found["test_examples"]:
        part = f"{found['answered']:,} of the {found['test_examples']:,}"
        title = f"A pilot on {part} {category} test examples"
        notes.append("Every column is over the pilot's examples alone.")
    return [
        Table("scores", title, ["Metric", "Yours", *rivals], means, notes),
        Table("differences", "Yours minus each, paired", ["Metric", *rivals], differences, paired),
        Table("p_values", "The p-values of those differences", ["Metric", *rivals], p_values, []),
        *history_tables(found, category, str),
    ]
