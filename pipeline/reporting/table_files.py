"""A table's files: Markdown, CSV, and LaTeX, which needs booktabs and graphicx."""

import re
import unicodedata
from dataclasses import replace
from pathlib import Path

from pylatexenc.latexencode import unicode_to_latex

from pipeline.io.delimited import write_csv
from pipeline.reporting.glossary import readable
from pipeline.reporting.tables import BRACKETS, Cell, Figure, Table, as_markdown

WRAPPED_CHARS = 40  # A column with longer text is set as a paragraph.
NEEDS_UNICODE = "% Some text here needs XeLaTeX or LuaLaTeX, and a font that has its script."
_LIGATURE = re.compile(r"(?<=-)(?=-)|(?<=[?!`])(?=`)")  # TeX would set two characters as one.
# pylatexenc spells far more, but with commands that need other packages or fonts.
_SPELT = re.compile("[ -~À-ÏÑ-Ýß-ïñ-ýÿŁłŒœŠšŽž‘’“”–—…•†‡κ°£€©®™±¼½¾]+")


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


def as_latex(table: Table, label: str, synthetic: bool, with_intervals: bool = True) -> str:
    best = table.best_cells

    def shown(cell: Cell, place: tuple[int, int]) -> str:
        if isinstance(cell, str):
            return _escaped(readable(cell))
        text = _figure(cell.headline)
        if place in best:
            text = rf"\textbf{{{text}}}"
        return f"{text} {_figure(cell.bounds)}" if with_intervals and cell.bounds else text

    rows = [
        " & ".join(shown(cell, (row, column)) for column, cell in enumerate(cells)) + r" \\"
        for row, cells in enumerate(table.rows)
    ]
    notes = [note for note in table.notes if with_intervals or not note.startswith(BRACKETS)]
    if best:
        notes.append("The best system in each column is in bold.")
    caption = " ".join([replace(table, paper_place="").caption(synthetic), *notes])
    lines = [
        r"\begin{table}",
        r"\centering",
        rf"\caption{{{_escaped(caption)}}}",
        rf"\label{{tab:{re.sub('[^A-Za-z0-9]+', '-', label).lower()}}}",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{{''.join(map(_column_type, table.columns, table.numeric))}}}",
        r"\toprule",
        " & ".join(map(_escaped, table.header)) + r" \\",
        r"\midrule",
        *rows,
        r"\bottomrule",
        r"\end{tabular}}",
        r"\end{table}",
    ]
    text = "\n".join(lines) + "\n"
    return text if text.isascii() else f"{NEEDS_UNICODE}\n{text}"


def _figure(text: str) -> str:
    return _escaped(text).removeprefix("{}").replace("-", "$-$")


def _escaped(text: str) -> str:
    """Characters that pdfLaTeX cannot spell stay as they are."""
    text = " ".join(unicodedata.normalize("NFC", text).split())
    text = "".join(each for each in text if unicodedata.category(each) not in ("Cc", "Cs"))
    text = _LIGATURE.sub("{}", _SPELT.sub(lambda run: unicode_to_latex(run[0]), text))
    # After the previous row's \\, a bracket or a star would be read as its argument.
    if text.startswith(("[", "*")):
        text = "{}" + text
    return text.replace("|", r"\textbar{}")


def _column_type(column: list[Cell], is_numeric: bool) -> str:
    if is_numeric:
        return "r"
    if any(len(str(cell)) > WRAPPED_CHARS for cell in column):
        return r"p{0.7\linewidth}"
    return "l"
