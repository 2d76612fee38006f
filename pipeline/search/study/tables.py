"""The tables of a study. Until people have rated, they say so."""

from typing import Any

from pipeline.ratings.forms import EXPLANATIONS, NOT_RATED
from pipeline.reporting.tables import Cell, Figure, Table
from pipeline.search.study.features import FAMILIES
from pipeline.search.study.predictor import FEWEST_CASES

WINS = {"drem_hgn": "DREM-HGN wins", "drem": "DREM wins", "tie": "Tie"}
FOUND_GOOD = {
    "drem_hgn": "Only DREM-HGN",
    "drem": "Only DREM",
    "both": "Both",
    "neither": "Neither",
}
PREDICTIONS = {
    "accuracy": "Correct",
    "type_1": "Type-1 errors",
    "type_2": "Type-2 errors",
    "commonest": "Control: the commonest outcome",
}


def preference_table(title: str, aspects: dict[str, Any], outdated: int = 0) -> Table:
    header = ["Aspect", *WINS.values(), "Sign test p", *FOUND_GOOD.values(), "Fleiss' κ"]
    rows = []
    for aspect in EXPLANATIONS.scales:
        cells: list[Cell] = [NOT_RATED] * (len(header) - 1)
        result = aspects.get(aspect)
        if result:
            wins = [Figure(result["wins"][name], 0) for name in WINS]
            majorities = [Figure(result["majority"][name], 0) for name in FOUND_GOOD]
            cells = [*wins, Figure(result["p"], 3), *majorities, Figure(result["kappa"], 3)]
        rows.append([aspect.capitalize(), *cells])
    notes = [
        "Numbers of cases. A model wins a case with more votes than the other.",
        "The next four columns say whose explanations most of a case's raters found good.",
        "κ is over the four answers that a rater can give.",
    ]
    if outdated:
        notes.append(
            f"Left out, as the sheet no longer has them: {outdated} rated cases. "
            "It follows the drem and drem_hgn that search.systems now trains."
        )
    return Table("preferences", title, header, rows, notes)


def predictor_table(category: str, aspects: dict[str, Any]) -> Table:
    def cell(result: dict[str, Any] | None, name: str) -> Cell:
        if not result:
            return NOT_RATED
        predictor = result["predictor"]
        if not predictor:
            return f"{sum(result['wins'].values())} of {FEWEST_CASES} cases"
        share = predictor[name] if name in PREDICTIONS else predictor["importance"][name]
        return Figure(100 * share, unit="%")

    labels = PREDICTIONS | {name: f"Importance: {name.replace('_', ' ')}" for name in FAMILIES}
    rows: list[list[Cell]] = []
    for name, label in labels.items():
        cells = [cell(aspects.get(aspect), name) for aspect in EXPLANATIONS.scales]
        rows.append([label, *cells])
    notes = [
        f"Five-fold cross-validation, which needs {FEWEST_CASES} rated cases.",
        "A Type-1 error names a winner of a tie, and a Type-2 error misses a real winner.",
        "Importance is the share of the trees' split gain.",
    ]
    header = ["Figure", *map(str.capitalize, EXPLANATIONS.scales)]
    return Table("predictor", f"Predicting preferences on {category}", header, rows, notes)
