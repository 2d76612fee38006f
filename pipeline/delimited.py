"""The delimiter of a table that a person saved, found by csv.Sniffer from the header line."""

import csv
import re
from collections.abc import Collection, Sequence
from itertools import dropwhile, islice

from pipeline.names import name_key

DELIMITERS = ",;\t|"
MAX_TITLE_ROWS = 50
# Quoted text, or text up to anything that could be the delimiter.
_CELL = re.compile(rf' *(?:"[^"]*")+ *|[^{DELIMITERS}]+')


def find_delimiter(lines: Sequence[str], names: Collection[str]) -> str:
    """The header is the early line that holds most of the column `names`, or else the first."""
    keys = {name: name_key(name) for name in names}
    candidates = dropwhile(lambda found: not found, (_known_columns(line, keys) for line in lines))
    columns = max(islice(candidates, MAX_TITLE_ROWS), key=len, default=set())
    # Other columns are left out, as the comma in "Price, EUR" would mislead the sniffer.
    sample = "".join(columns)
    if not columns:
        sample = _CELL.sub("name", next(filter(str.strip, lines), ""))
    sniffer = csv.Sniffer()
    sniffer.preferred = []  # Otherwise one comma outweighs any number of semicolons.
    try:
        return sniffer.sniff(sample, DELIMITERS).delimiter
    except csv.Error:  # A table of one column has no delimiter.
        return ","


def _known_columns(line: str, keys: dict[str, str]) -> set[str]:
    """Each known name in the line, followed by the punctuation that sets it off."""
    for name, key in keys.items():
        line = line.replace(name, key)  # A name may itself hold a comma.
    columns = set()
    for cell in _CELL.finditer(line):
        key = name_key(cell[0])
        if key in keys.values():
            start, end = cell.span()
            marks = {line[max(0, start - 1) : start], line[end : end + 1]} & set(DELIMITERS)
            if len(marks) < 2:  # In ";Title, long;" the word is only part of a name.
                columns.add(key + "".join(marks))
    return columns
