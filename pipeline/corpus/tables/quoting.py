"""Whether a TSV file quotes its cells. Excel's do; in Amazon's, a quotation mark is just text."""

import re
from collections.abc import Iterable

_QUOTED = re.compile(r' *"(?:[^"]|"")*+" *')


def quotes_cells(lines: Iterable[str], width: int) -> bool:
    """Every line with a quotation mark has a say, as either kind of file may have odd ones."""
    quoted = stray = 0
    for line in lines:
        if '"' not in line:
            continue
        cells = line.removesuffix("\n").split("\t")
        if len(cells) < width or any(cells[width:]):
            # Part of a cell that holds a line break or a tab, whose other end may look stray.
            quoted += 2
            continue
        whole = [bool(_QUOTED.fullmatch(cell)) for cell in cells if '"' in cell]
        quoted += all(whole)
        stray += not all(whole)
    return not stray or quoted > stray
