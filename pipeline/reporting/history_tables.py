"""Whether personalisation is real: own history against another user's."""

from collections.abc import Callable
from typing import Any

from pipeline.reporting.score_tables import DIFFERS, difference_figure
from pipeline.reporting.tables import BRACKETS, Cell, Figure, Table

# By key: the label, and the digits shown.
MEASURES = {
    "reference_nll": ("NLL", 3),
    "rouge1": ("R-1", 1),
    "rougeL": ("R-L", 1),
    "new_content_f1": ("New F1", 1),
}
NLL = (
    "NLL is the reference's, per token in the vocabulary. A system that makes use of who the user"
    " is has a negative NLL minus swapped."
)
INTERVALS = f"{BRACKETS}, over the choice of users and, if there are several, of seeds."
WHOLE = (
    "Each figure is with the user's own history, then minus that with another user's and with"
    " none, on the same answers."
)
EARLIER = (
    "Neither user's history holds a post about this product, or one from the day of their"
    " answer or later. Those could give the answer away without saying who the user is."
)


def history_tables(
    tests: dict[str, Any], category: str, label_of: Callable[[str], str]
) -> list[Table]:
    """`tests` has the results of `history_tests`."""
    tables = [
        Table(
            "history",
            f"Whether personalisation is real on {category}",
            *_grid(tests["history_use"], ("swapped", "none"), label_of),
            [f"{WHOLE} {NLL}", DIFFERS, INTERVALS],
        ),
        Table(
            "history_earlier",
            f"The same on {category}, with only earlier posts about other products",
            *_grid(tests["earlier_history_use"], ("swapped",), label_of),
            [f"{EARLIER} {NLL}", DIFFERS, INTERVALS],
        ),
    ]
    return [table for table in tables if table.rows]


def _grid(
    tested: list[dict[str, Any]], others: tuple[str, ...], label_of: Callable[[str], str]
) -> tuple[list[str], list[list[Cell]]]:
    header = ["System", "Posts", "Answers"]
    for label, _ in MEASURES.values():
        header += [label, *(f"{label} minus {other}" for other in others)]
    rows = []
    for found in tested:
        row: list[Cell] = [label_of(found["system"]), found["size"], Figure(found["answers"], 0)]
        for measure, (_, digits) in MEASURES.items():
            row.append(Figure(found[measure]["own"]["mean"], digits))
            row += [difference_figure(found[measure][other], digits) for other in others]
        rows.append(row)
    return header, rows
