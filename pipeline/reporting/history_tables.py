"""Whether personalisation is real: own history against another user's."""

from pipeline.reporting.results import Results
from pipeline.reporting.score_tables import DIFFERS, INTERVALS, difference_figure
from pipeline.reporting.tables import Cell, Figure, Table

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


def history_table(results: Results) -> Table | None:
    title = f"Whether personalisation is real on {results.category}"
    note = (
        "Each figure is with the user's own history, then minus that with another user's and with"
        " none, on the same answers."
    )
    return _table(results, "history", "history_use", ("swapped", "none"), title, note)


def earlier_history_table(results: Results) -> Table | None:
    title = f"The same on {results.category}, with only earlier posts about other products"
    note = (
        "Neither user's history holds a post about this product, or one from the day of their"
        " answer or later. Those could give the answer away without saying who the user is."
    )
    return _table(results, "history_earlier", "earlier_history_use", ("swapped",), title, note)


def _table(
    results: Results, name: str, key: str, others: tuple[str, ...], title: str, note: str
) -> Table | None:
    header = ["System", "Posts", "Answers"]
    for label, _ in MEASURES.values():
        header += [label, *(f"{label} minus {other}" for other in others)]
    rows = []
    for found in results.analysis[key]:
        label = results.label_of(found["system"])
        row: list[Cell] = [label, found["size"], Figure(found["answers"], 0)]
        for measure, (_, digits) in MEASURES.items():
            row.append(Figure(found[measure]["own"]["mean"], digits))
            row += [difference_figure(found[measure][other], digits) for other in others]
        rows.append(row)
    return Table(name, title, header, rows, [f"{note} {NLL}", DIFFERS, INTERVALS]) if rows else None
