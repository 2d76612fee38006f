"""A table, written as Markdown, CSV and LaTeX. Whatever is not a `Figure` stays plain text."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pylatexenc.latexencode import unicode_to_latex
from tabulate import tabulate

from pipeline.spreadsheet import write_csv

SYNTHETIC = "Synthetic data: not comparable with the paper."
WRAPPED_CHARS = 40  # In LaTeX, a column with longer text is set as a paragraph.
_LIGATURE = re.compile(r"(?<=-)(?=-)|(?<=[?!`])(?=`)")  # TeX would set two characters as one.
# An underscore inside a word is plain already. The last two would start a link.
_MARKDOWN = re.compile(r"[\\`*\[\]<>|&~$@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.")
# pylatexenc spells far more, but with commands that need other packages or fonts.
NOT_IN_LATEX = re.compile("[^ -~À-ÏÑ-Ýß-ïñ-ýÿŁłŒœŠšŽž‘’“”–—…•†‡κ°£€©®™±¼½¾]")


@dataclass(frozen=True)
class Figure:
    value: float | None
    digits: int = 1
    interval: tuple[float, float] | None = None
    mark: str = ""
    unit: str = ""

    def __str__(self) -> str:
        return f"{self.headline} {self.bounds}".rstrip()

    @property
    def headline(self) -> str:
        if self.value is None:
            return "–"
        return f"{self.value:z.{self.digits}f}{self.unit}{self.mark}"

    @property
    def bounds(self) -> str:
        ends = [f"{end:z.{self.digits}f}" for end in self.interval or ()]
        return f"[{', '.join(ends)}]" if ends else ""


Cell = str | Figure


@dataclass(frozen=True)
class Table:
    name: str
    title: str
    header: list[str]
    rows: list[list[Cell]]
    notes: list[str]

    def caption(self, synthetic: bool) -> str:
        return f"{self.title}. {SYNTHETIC}" if synthetic else f"{self.title}."

    @property
    def columns(self) -> list[list[Cell]]:
        return [[row[index] for row in self.rows] for index in range(len(self.header))]

    @property
    def numeric(self) -> list[bool]:
        return [_is_numeric(column) for column in self.columns]


def write_table(table: Table, folder: Path, synthetic: bool) -> None:
    (folder / f"{table.name}.md").write_text(as_markdown(table, synthetic), encoding="utf-8")
    (folder / f"{table.name}.tex").write_text(_latex(table, synthetic), encoding="utf-8")
    columns = []
    for name, cells in zip(table.header, table.columns, strict=True):
        columns += _csv_columns(name, cells)
    origin = "synthetic" if synthetic else "real"
    origins = [origin] * len(table.rows)
    columns.append(["Data", *origins])
    notes = [" ".join(table.notes) if index == 0 else "" for index in range(len(table.rows))]
    columns.append(["Notes", *notes])
    write_csv(folder / f"{table.name}.csv", zip(*columns, strict=True))


def as_markdown(table: Table, synthetic: bool) -> str:
    def escaped(cell: Cell) -> str:
        if isinstance(cell, Figure):
            return str(cell)
        return _MARKDOWN.sub(r"\\\g<0>", " ".join(cell.split()))

    rows = [list(map(escaped, row)) for row in table.rows]
    align = ["right" if numeric else "left" for numeric in table.numeric] if rows else None
    grid = tabulate(rows, table.header, "pipe", colalign=align, disable_numparse=True)
    notes = " ".join(map(escaped, table.notes))
    return "\n\n".join(filter(None, [escaped(table.caption(synthetic)), grid, notes])) + "\n"


def _latex(table: Table, synthetic: bool) -> str:
    def escaped(cell: Cell) -> str:
        text = unicode_to_latex(NOT_IN_LATEX.sub("?", " ".join(str(cell).split())))
        text = _LIGATURE.sub("{}", text)
        # After the previous row's \\, a bracket or a star would be read as its argument.
        if text.startswith(("[", "*")):
            text = "{}" + text
        return text.replace("|", r"\textbar{}")

    column_types = "".join(map(_latex_column_type, table.columns))
    grid: list[Sequence[Cell]] = [table.header, *table.rows]
    header, *rows = [" & ".join(map(escaped, row)) + r" \\" for row in grid]
    lines = [
        r"\begin{table}",
        rf"\caption{{{escaped(' '.join([table.caption(synthetic), *table.notes]))}}}",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{{column_types}}}",
        r"\toprule",
        header,
        r"\midrule",
        *rows,
        r"\bottomrule",
        r"\end{tabular}}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def _latex_column_type(column: list[Cell]) -> str:
    if _is_numeric(column):
        return "r"
    if any(len(str(cell)) > WRAPPED_CHARS for cell in column):
        return r"p{0.7\linewidth}"
    return "l"


def _is_numeric(column: list[Cell]) -> bool:
    return any(isinstance(cell, Figure) for cell in column)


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
