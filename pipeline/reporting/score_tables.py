"""Tables 3-8, and three that the paper lacks: contrasts, the use of history, and seeds."""

from collections.abc import Sequence
from typing import Any

from pipeline.evaluation.metrics import AGAINST_REFERENCE, METRICS, NEED_IDS, PERSONA
from pipeline.evaluation.significance import LEVEL
from pipeline.models.registry import SYSTEMS
from pipeline.reporting.results import UNAVAILABLE, Results, label_of
from pipeline.reporting.tables import Cell, Figure, Table

INTERVALS = "Brackets hold 95% intervals, from resampling questions."
DAGGER = f"†: better than the best baseline, at p < {LEVEL}."
DIFFERS = f"‡: differs from zero at p < {LEVEL}, uncorrected for the number of tests."
CONTRASTS = {"contrasts": "page", "contrasts_t5": "page_t5"}  # Each table, and whose it is.
# By key: the label, and the digits shown.
HISTORY_MEASURES = {"reference_nll": ("NLL", 3), "rouge1": ("R-1", 1), "rougeL": ("R-L", 1)}


def generation_table(results: Results) -> Table:
    analysis, metrics = results.analysis, [*AGAINST_REFERENCE, "length"]
    systems = [system for system in analysis["estimates"] if system != "oracle"]
    notes = [DAGGER, INTERVALS, f"Word vectors: {analysis['vectors']}.", *_losses(results)]
    notes += results.without_ids("other_answer is")
    if results.published:
        notes.append("The paper does not name its word vectors, so its ES is on another scale.")
    title = f"Answer generation on the {results.category} test set (Tables 3–5)"
    return Table("generation", title, *_grid(results, systems, metrics, "rouge1"), notes)


def personalisation_table(results: Results) -> Table:
    systems, metrics = list(results.analysis["estimates"]), [*PERSONA, "new_content_f1", "length"]
    notes = [
        DAGGER,
        INTERVALS,
        "Coverage and uPPL (lower is better) are over the answers whose author has a history,"
        " and uPPL leaves out empty ones.",
        "Shared uDist leaves out questions with only one test answer.",
        *results.without_ids("uDist and other_answer are"),
    ]
    if results.published:
        notes.append("The paper's figures cannot be reproduced exactly from its definitions.")
        notes.append("It compares uPPL among Transformers only; a † here is over all baselines.")
    title = f"Personalisation on the {results.category} test set (Tables 6–8)"
    grid = _grid(results, systems, metrics, "persona_coverage")
    return Table("personalisation", title, *grid, notes)


def contrast_table(results: Results, name: str = "contrasts") -> Table | None:
    if not (contrasts := results.analysis[name]):
        return None
    rows: list[list[Cell]] = [
        [
            label_of(system),
            *(difference_figure(each, METRICS[key].digits) for key, each in found.items()),
        ]
        for system, found in contrasts.items()
    ]
    subject = label_of(CONTRASTS[name])
    header = [f"{subject} minus", *(METRICS[key].label for key in next(iter(contrasts.values())))]
    title = f"{subject} against each system and control on {results.category}, paired"
    return Table(name, title, header, rows, [DIFFERS, INTERVALS])


def history_table(results: Results) -> Table | None:
    header = ["System", "Posts", "Answers"]
    for label, _ in HISTORY_MEASURES.values():
        header += [label, f"{label} less swapped", f"{label} less none"]
    rows = []
    for found in results.analysis["history_use"]:
        row: list[Cell] = [label_of(found["system"]), found["size"], Figure(found["answers"], 0)]
        for measure, (_, digits) in HISTORY_MEASURES.items():
            row.append(Figure(found[measure]["own"]["mean"], digits))
            row += [
                difference_figure(found[measure][other], digits) for other in ("swapped", "none")
            ]
        rows.append(row)
    notes = [
        "Each figure is with the user's own history, then less that with another user's and with"
        " none, on the same answers. NLL is the reference's, per token in the vocabulary. A system"
        " that makes use of who the user is has a negative NLL less swapped.",
        DIFFERS,
        INTERVALS,
    ]
    title = f"Whether personalisation is real on {results.category}"
    return Table("history", title, header, rows, notes) if rows else None


def seed_table(results: Results) -> Table | None:
    if len(seeds := results.analysis["seeds"]) < 2:
        return None
    header = ["System", *(name for m in METRICS.values() for name in (m.label, f"{m.label} SD"))]
    rows = []
    for system, found in results.analysis["estimates"].items():
        row: list[Cell] = [label_of(system)]
        for key, (_, digits, _) in METRICS.items():
            row += [Figure(found[key]["mean"], digits), Figure(found[key]["deviation"], digits + 1)]
        rows.append(row)
    title = f"Mean and standard deviation over {len(seeds)} seeds on {results.category}"
    notes = ["The other tables average each answer's score over the seeds."]
    return Table("seeds", title, header, rows, notes)


def _grid(
    results: Results, systems: Sequence[str], metrics: Sequence[str], counted: str
) -> tuple[list[str], list[list[Cell]]]:
    estimates, paper = results.analysis["estimates"], results.published
    header = ["System", "Answers"]
    rows: list[list[Cell]] = [
        [label_of(system), Figure(estimates[system][counted]["size"], 0)] for system in systems
    ]
    for key in metrics:
        (label, digits, _), published = METRICS[key], key in paper.get("metrics", ())
        header += [label, *[f"{label} (paper)"] * published]
        for system, row in zip(systems, rows, strict=True):
            found = estimates[system][key]
            interval = None if key == "length" else found["interval"]
            figure = Figure(found["mean"], digits, interval, "†" * found["beats_baselines"])
            row.append(
                figure if results.analysis["has_ids"] or key not in NEED_IDS else UNAVAILABLE
            )
            if published:
                row.append(Figure(paper["scores"].get(system, {}).get(key), digits))
    return header, rows


def difference_figure(found: dict[str, Any], digits: int) -> Figure:
    significant = found["p"] is not None and found["p"] < LEVEL
    return Figure(found["mean"], digits, found["interval"], "‡" * significant)


def _losses(results: Results) -> list[str]:
    """A sentence for each control that PAGE or PAGE-T5 is behind."""
    notes = []
    for name, subject in CONTRASTS.items():
        for system, found in results.analysis[name].items():
            behind = (key for key in found if METRICS[key].sign * (found[key]["mean"] or 0) < 0)
            if (lost := [METRICS[key].label for key in behind]) and system not in SYSTEMS:
                notes.append(f"{label_of(subject)} is behind {system} in {', '.join(lost)}.")
    return notes
