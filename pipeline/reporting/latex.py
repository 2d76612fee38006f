"""A table as LaTeX, ready to paste into a paper. It needs booktabs and graphicx."""

import re
import unicodedata
from dataclasses import replace

from pylatexenc.latexencode import unicode_to_latex

from pipeline.reporting.glossary import readable
from pipeline.reporting.tables import BRACKETS, Cell, Table

WRAPPED_CHARS = 40  # A column with longer text is set as a paragraph.
NEEDS_UNICODE = "% Some text here needs XeLaTeX or LuaLaTeX, and a font that has its script."
_LIGATURE = re.compile(r"(?<=-)(?=-)|(?<=[?!`])(?=`)")  # TeX would set two characters as one.
# pylatexenc spells far more, but with commands that need other packages or fonts.
_SPELT = re.compile("[ -~À-ÏÑ-Ýß-ïñ-ýÿŁłŒœŠšŽž‘’“”–—…•†‡κ°£€©®™±¼½¾]+")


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
