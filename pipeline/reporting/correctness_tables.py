"""Whether answers are right, and whether the measures of that can be trusted."""

from pipeline.evaluation.metrics.entry import CORRECTNESS
from pipeline.reporting.results import Results
from pipeline.reporting.score_tables import INTERVALS, VERDICTS, dagger_note, score_grid, with_best
from pipeline.reporting.tables import Cell, Figure, Table

RANKING = (
    "P@1 and MRR are over the questions that some candidate answers. Prec. is how often the first"
    " evidence answers the question: over all questions, over the more confident half, and over"
    " those that the system answers. Without a confidence there is no such half."
)
FAITHFUL = "Faithful is the share of an answer's claims that its evidence entails."
PROBES = {
    "as_written": "As a person wrote it",
    "other_question": "Under another question",
    "negation_flipped": "With its negation flipped",
    "number_changed": "With a number changed",
}


def correctness_table(results: Results) -> Table:
    metrics = results.metrics_in(CORRECTNESS)
    notes = [dagger_note(results, metrics), INTERVALS, VERDICTS]
    if results.analysis["has_labels"]:
        notes.append(RANKING)
    if "faithfulness" in metrics:
        notes.append(FAITHFUL)
    grid = score_grid(results, list(results.analysis["estimates"]), metrics, "coverage")
    title = f"Correctness on the {results.category} test set"
    return with_best(Table("correctness", title, *grid, notes), results)


def calibration_table(results: Results) -> Table | None:
    rows: list[list[Cell]] = [
        [
            results.label_of(band["system"]),
            "{:.1f} to {:.1f}".format(*band["band"]),
            Figure(band["answers"], 0),
            Figure(band["confidence"], 3),
            Figure(band["precision"], 3),
        ]
        for band in results.analysis["calibration"]
    ]
    header = ["System", "Confidence", "Questions", "Mean confidence", "First evidence right"]
    notes = ["Confidence is calibrated if the last two columns agree."]
    title = f"Calibration on {results.category}"
    return Table("calibration", title, header, rows, notes) if rows else None


def probe_table(results: Results) -> Table | None:
    rows: list[list[Cell]] = [
        [PROBES[name], Figure(found["size"], 0), Figure(found["mean"], 3, found["interval"])]
        for name, found in results.analysis["faithfulness_probes"].items()
    ]
    header = ["A written answer's first claim", "Claims", "Faithful"]
    notes = ["The first row should be high, and the others near 0.", INTERVALS]
    title = f"Whether the faithfulness metric can be trusted on {results.category}"
    return Table("faithfulness", title, header, rows, notes) if rows else None
