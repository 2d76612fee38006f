"""Which of a folder's files is which table."""

import re
from contextlib import suppress
from pathlib import Path

from pipeline.corpus.sources import TABLE_NAMES, Kind
from pipeline.corpus.tables.header import Header
from pipeline.corpus.tables.layouts import LAYOUTS
from pipeline.errors import PageqaError
from pipeline.io.delimited import DelimitedFile
from pipeline.text.words import name_key

TABLE_SUFFIXES = (".csv", ".tsv", ".jsonl", ".parquet")
UNREAD_SUFFIXES = (".xlsx", ".xls", ".ods", ".numbers", ".json", ".xml", ".txt", ".gz", ".zip")
# As in `products_export_1` and `2024-06-05 reviews (1)`, but not `deleted_reviews`.
_DATED = re.compile(rf"[\W\d_]*({'|'.join(TABLE_NAMES.values())})(?:[\W\d_tz]|export|(?<=faq)s)*")
_PART = re.compile(r"(?<=_export)_\d\d?(?=\.)")  # Shopify splits a large export.
_KINDS = {name: kind for kind, name in TABLE_NAMES.items()}


class Folder:
    def __init__(self, path: Path) -> None:
        self._path = path
        known = (*TABLE_SUFFIXES, *UNREAD_SUFFIXES)
        files = (each for each in sorted(path.glob("[!.~]*")) if each.is_file())
        self.files = {each: _kind_of(each) for each in files if each.suffix.lower() in known}

    def has(self, kind: Kind) -> bool:
        return any(own is kind and _is_table(path) for path, own in self.files.items())

    def table(self, kind: Kind) -> list[Path]:
        """One file, its parts, or none. A plain name comes first, and a header last."""
        own = [path for path in self.files if self.files[path] is kind]
        tables = list(filter(_is_table, own))
        plain = [path for path in tables if path.stem.lower() == TABLE_NAMES[kind]]
        tables = plain or [path for path in tables if _DATED.fullmatch(path.stem.lower())] or tables
        if len({_PART.sub("", path.name) for path in tables}) > 1:
            raise PageqaError(
                f"{self._path} has both {tables[0].name} and {tables[1].name}. Keep one."
            )
        unread = [each for each in own if each.name.lower().partition(".")[0] == TABLE_NAMES[kind]]
        if unread and not tables:
            raise PageqaError(f"{unread[0]}: save it as one of {', '.join(TABLE_SUFFIXES)}")
        return tables


def _is_table(path: Path) -> bool:
    return path.suffix.lower() in TABLE_SUFFIXES


def _kind_of(path: Path) -> Kind | None:
    """By its name or, as apps give their exports all kinds of names, by its header."""
    name = path.stem if _is_table(path) else path.name.partition(".")[0]
    if named := _DATED.fullmatch(name.lower()):
        return _KINDS[named[1]]
    # Yotpo's reviews of the shop itself have the same header as those of its products.
    if path.suffix.lower() in (".csv", ".tsv") and not name.lower().startswith("site_reviews"):
        header = Header({}, [], None, LAYOUTS)
        with suppress(PageqaError):
            found = DelimitedFile(path, header.names, header.matches, 1, strict=False).header
            keys = set(map(name_key, found))
            return next((layout.kind for layout in LAYOUTS if layout.fits(keys)), None)
    return None
