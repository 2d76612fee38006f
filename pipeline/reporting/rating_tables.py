"""Table 10 and the figures behind Figure 1. Until people have rated, they say so."""

from typing import Any

from pipeline.ratings.forms import ANSWERS, NOT_RATED, YES_OR_NO
from pipeline.reporting.results import Results
from pipeline.reporting.tables import Cell, Figure, Table

KIND_LABELS = {"none": "Neither", "experience": "Experience", "aspect": "Aspect", "both": "Both"}


def rating_table(results: Results) -> Table:
    rated, paper = results.ratings["answers"], results.published
    rows: list[list[Cell]] = []
    for system, means in rated["systems"].items():
        rows.append([results.label_of(system), Figure(means["rated"], 0), *_ratings(means)])
        if published := paper.get("ratings", {}).get(system):
            rows.append([f"{results.label_of(system)} (paper)", Figure(None), *_ratings(published)])
    kappas = (
        Figure(kappa, 2) if rated["rated"] else NOT_RATED for kappa in rated["kappa"].values()
    )
    rows.append(["Fleiss' κ", Figure(rated["rated"], 0), *kappas])
    notes = _notes(rated)
    if paper:
        notes.append(f"Deng et al. rate all their categories together, with κ = {paper['kappa']}.")
    header = ["System", "Rated", *map(str.capitalize, ANSWERS.scales)]
    return Table("ratings", f"Human ratings on {results.category}", header, rows, notes, "Table 10")


def survey_table(results: Results) -> Table:
    rated = results.ratings["survey"]
    rows: list[list[Cell]] = []
    for side in ("subjective", "objective"):
        cells: list[Cell] = [NOT_RATED] * (len(KIND_LABELS) + 1)
        if shares := rated["shares"].get(side):
            cells = [
                Figure(100 * each, unit="%") for each in (*shares.values(), sum(shares.values()))
            ]
        rows.append([side.capitalize(), *cells])
    notes = _notes(rated)
    if rated["rated"]:
        kappas = (f"{name} {Figure(kappa, 2)}" for name, kappa in rated["kappa"].items())
        notes.append(
            f"Shares are of the pairs with all three labels: {rated['complete']} of the"
            f" {rated['rated']} rated. Fleiss' κ: {', '.join(kappas)}."
        )
    if paper := results.published.get("survey"):
        notes.append(
            f"In Deng et al., {paper['subjective']}% of questions are subjective, and"
            f" {paper['personal']}% of answers show experience or an aspect."
        )
    title = f"What helpful answers in {results.category} show of their authors"
    return Table(
        "survey", title, ["Question", *KIND_LABELS.values(), "All"], rows, notes, "Figure 1"
    )


def _ratings(means: dict[str, float]) -> list[Cell]:
    cells: list[Cell] = []
    for name, scale in ANSWERS.scales.items():
        if name not in means:
            cells.append(NOT_RATED)
        else:
            share = scale == YES_OR_NO
            cells.append(Figure(100 * means[name], unit="%") if share else Figure(means[name], 2))
    return cells


def _notes(rated: dict[str, Any]) -> list[str]:
    notes = [f"Raters: {rated['raters']}." if rated["raters"] else "See ratings/README.md."]
    if rated["outdated"]:
        notes.append(f"Rated rows left out, as the sheet no longer has them: {rated['outdated']}.")
    return notes
