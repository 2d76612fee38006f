"""Whether a TSV file quotes its cells. Excel's do; in Amazon's, a quotation mark is just text."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import chain, pairwise

_QUOTED = re.compile(r'"(?:[^"]|"")*+"')
_LEFT_OPEN = re.compile(r'"(?:[^"]|"")*+')


def quotes_cells(lines: Iterable[str], width: int) -> bool:
    """`lines` start with the header. Either kind of file may have a few odd cells."""
    lines = iter(lines)
    if '"' in next(lines):
        return True
    signs: Counter[str] = Counter()
    for line, following in pairwise(chain(lines, ["\t" * (width - 1)])):
        if '"' in line:
            is_split = not _is_whole_row(line, width) or not _is_whole_row(following, width)
            cells = filter(None, map(str.strip, line.split("\t")))
            signs.update(_sign(cell, is_split) for cell in cells if '"' in cell)
    if signs["broken"] or signs["escaped"]:
        return signs["escaped"] >= signs["broken"]
    return signs["wrapped"] > signs["bare"] or not signs["bare"]


def _sign(cell: str, is_split: bool) -> str:
    """Only a program that quotes writes `escaped` cells, and it never writes `broken` ones."""
    if not cell.startswith('"'):
        return "bare"
    if _QUOTED.fullmatch(cell):
        return "escaped" if '""' in cell[1:-1] else "wrapped"
    if is_split:  # A quoted cell that holds a line break or a tab starts here, or goes on.
        return "escaped" if _LEFT_OPEN.fullmatch(cell) else "bare"
    return "broken"


def _is_whole_row(line: str, width: int) -> bool:
    cells = line.removesuffix("\n").split("\t")
    return len(cells) >= width and not any(cells[width:])
