"""A table, and its Markdown. Whatever is not a `Figure` stays plain text."""

import math
import re
from dataclasses import dataclass, field

from tabulate import tabulate

from pipeline.evaluation.significance import least_p

SYNTHETIC = "Synthetic data: not comparable with published results."
BRACKETS = "Brackets hold 95% intervals"  # Opens the note on them.
# An underscore inside a word is plain already. The last two would start a link.
_MARKDOWN = re.compile(r"[\\`*\[\]<>|&~$@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.")


@dataclass(frozen=True)
class Figure:
    value: float | None
    digits: int = 1
    interval: tuple[float, float] | None = None
    mark: str = ""
    unit: str = ""
    relation: str = ""  # Such as <, if the value is only a bound.

    def __str__(self) -> str:
        return f"{self.headline} {self.bounds}".rstrip()

    @property
    def headline(self) -> str:
        if self.value is None:
            return "–"
        return f"{self.relation} {self.value:z.{self.digits}f}{self.unit}{self.mark}".lstrip()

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
    paper_place: str = ""  # Where the paper has this table.
    # By column name: 1 if its highest figure is the best, and -1 if its lowest is.
    signs: dict[str, int] = field(default_factory=dict)
    competing: frozenset[str] = frozenset()  # The rows that can be the best, by name.

    @property
    def heading(self) -> str:
        return f"{self.title} ({self.paper_place})" if self.paper_place else self.title

    def caption(self, synthetic: bool) -> str:
        return f"{self.heading}. {SYNTHETIC}" if synthetic else f"{self.heading}."

    @property
    def best_cells(self) -> set[tuple[int, int]]:
        """By row and column. Figures that look the same share the place."""
        best = set()
        for column, (name, cells) in enumerate(zip(self.header, self.columns, strict=True)):
            merits = {
                row: self.signs[name] * round(cell.value, cell.digits)
                for row, cell in enumerate(cells)
                if self.signs.get(name)
                and self.rows[row][0] in self.competing
                and isinstance(cell, Figure)
                and cell.value is not None
            }
            if len(set(merits.values())) > 1:
                top = max(merits.values())
                best |= {(row, column) for row, merit in merits.items() if merit == top}
        return best

    @property
    def columns(self) -> list[list[Cell]]:
        return [[row[index] for row in self.rows] for index in range(len(self.header))]

    @property
    def numeric(self) -> list[bool]:
        return [any(isinstance(cell, Figure) for cell in column) for column in self.columns]


def p_figure(p: float | None, resamples: int) -> Figure:
    if p is not None and p < 0.001:
        return Figure(0.001, 3, relation="<")
    if p is not None and math.isclose(p, least_p(resamples)):
        return Figure(math.ceil(1000 * p) / 1000, 3, relation="≤")
    return Figure(p, 3)


def markdown_text(cell: Cell) -> str:
    if isinstance(cell, Figure):
        return str(cell)
    return _MARKDOWN.sub(r"\\\g<0>", " ".join(cell.split()))


def as_markdown(table: Table, synthetic: bool) -> str:
    rows = [list(map(markdown_text, row)) for row in table.rows]
    align = ["right" if numeric else "left" for numeric in table.numeric]
    header = [re.sub(r"[|<`\[]", r"\\\g<0>", name) for name in table.header]
    grid = tabulate(rows, header, "pipe", colalign=align, disable_numparse=True) if rows else ""
    notes = " ".join(map(markdown_text, table.notes))
    return "\n\n".join(filter(None, [markdown_text(table.caption(synthetic)), grid, notes])) + "\n"
