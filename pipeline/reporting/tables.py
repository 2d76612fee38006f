"""A table, written as Markdown, CSV and LaTeX."""

import csv
from dataclasses import dataclass
from pathlib import Path

from tabulate import tabulate


@dataclass(frozen=True)
class Table:
    """The first column names a row, and the rest are figures."""

    caption: str
    header: list[str]
    rows: list[list[str]]


def write_table(table: Table, stem: Path, synthetic: bool) -> None:
    caption = table.caption + (" Synthetic data: not comparable with the paper." * synthetic)
    align = ["left"] + ["right"] * (len(table.header) - 1)

    def render(style: str) -> str:
        return tabulate(table.rows, table.header, style, colalign=align, disable_numparse=True)

    stem.with_suffix(".md").write_text(f"{caption}\n\n{render('pipe')}\n", encoding="utf-8")
    escaped = caption.replace("_", r"\_")
    latex = [
        "\\begin{table}",
        f"\\caption{{{escaped}}}",
        render("latex_booktabs"),
        "\\end{table}\n",
    ]
    stem.with_suffix(".tex").write_text("\n".join(latex), encoding="utf-8")
    with stem.with_suffix(".csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow([*table.header, "Data"])
        writer.writerows([*row, "synthetic" if synthetic else "real"] for row in table.rows)
