"""A table's files: Markdown, CSV, and LaTeX with and without its intervals."""

from pathlib import Path

from pipeline.io.delimited import write_csv
from pipeline.reporting.latex import as_latex
from pipeline.reporting.tables import Cell, Figure, Table, as_markdown


def write_table(table: Table, folder: Path, synthetic: bool, scope: str = "") -> None:
    """`scope` sets the LaTeX label apart from that of another category's table."""
    label = f"{scope}-{table.name}".lstrip("-")
    texts = {
        f"{table.name}.md": as_markdown(table, synthetic),
        f"{table.name}.tex": as_latex(table, label, synthetic),
    }
    if any(isinstance(cell, Figure) and cell.interval for row in table.rows for cell in row):
        texts[f"{table.name}-short.tex"] = as_latex(table, label, synthetic, with_intervals=False)
    for name, text in texts.items():
        (folder / name).write_text(text, encoding="utf-8")
    columns = []
    for name, cells in zip(table.header, table.columns, strict=True):
        columns += _csv_columns(name, cells)
    origin = "synthetic" if synthetic else "real"
    origins = [origin] * len(table.rows)
    columns.append(["Data", *origins])
    notes = [" ".join(table.notes) if index == 0 else "" for index in range(len(table.rows))]
    columns.append(["Notes", *notes])
    write_csv(folder / f"{table.name}.csv", zip(*columns, strict=True))


def _csv_columns(name: str, column: list[Cell]) -> list[list[object]]:
    """A column for CSV, then one each for its figures' bounds and marks, if any has them."""

    def number(value: float | None, digits: int) -> object:
        return "" if value is None else round(value, digits or None)

    figures = [cell if isinstance(cell, Figure) else Figure(None) for cell in column]
    values = [cell if isinstance(cell, str) else number(cell.value, cell.digits) for cell in column]
    units = {figure.unit for figure in figures if figure.value is not None}
    if units == {"%"}:
        name += " (%)"
    columns: list[list[object]] = [[name, *values]]
    if any(figure.interval for figure in figures):
        for index, end in enumerate(["low", "high"]):
            bounds = [
                number(figure.interval[index], figure.digits) if figure.interval else ""
                for figure in figures
            ]
            columns.append([f"{name} {end}", *bounds])
        marks = [figure.mark for figure in figures]
        columns.append([f"{name} mark", *marks])
    return columns
