"""A product's brand and category, as shops write them.

Only search reads these, so a value of the wrong shape is left out, and its row is not malformed.
"""

import re
from contextlib import suppress
from typing import Any

from pipeline.corpus.lines import MalformedError, parse_value
from pipeline.corpus.tables.cells import as_text, as_texts, is_blank

_ARROW = re.compile(r"-?>+|[›»→＞]")
_NESTED_LIST = re.compile(r"\s*\[\s*\[")
_BETWEEN_PATHS = re.compile(r"[|;]")
# Without an arrow, the first of these that the cell has. So `Audio/Video | Cables` has two levels.
_OTHER_SEPARATORS = ("|", "/", "\\")


def as_brand(value: Any) -> str | None:
    with suppress(MalformedError):
        brand = as_text(value)
        return None if is_blank(brand) else brand
    return None


def as_paths(value: Any, between: str | None = None) -> list[list[str]]:
    """From `Home > Lamps`, from a list of levels, or from a list of such paths.

    With `between`, only that parts paths, unless it follows a backslash, and only arrows levels.
    """
    if isinstance(value, str) and _NESTED_LIST.match(value):
        with suppress(MalformedError):
            value = parse_value(value.strip())
    if isinstance(value, list) and any(isinstance(item, list) for item in value):
        return [path for item in value for path in as_paths(item)]
    try:
        items = [item for item in as_texts(value) if not is_blank(item)]
    except MalformedError:
        return []
    if between:
        parts = (part for item in items for part in re.split(rf"(?<!\\){re.escape(between)}", item))
        paths = [_ARROW.split(part.replace(f"\\{between}", between)) for part in parts]
    elif len(items) == 1 and len(repeated := _paths_from_one_root(items[0])) > 1:
        return [path for each in repeated for path in as_paths(each)]
    elif any(map(_ARROW.search, items)):
        paths = [_ARROW.split(path) for item in items for path in _BETWEEN_PATHS.split(item)]
    elif len(items) == 1:
        separator = next((each for each in _OTHER_SEPARATORS if each in items[0]), "|")
        paths = [items[0].split(separator)]
    else:
        paths = [items]
    levels = ([level.strip() for level in path if level.strip()] for path in paths)
    return [path for path in levels if path]


def _paths_from_one_root(cell: str) -> list[str]:
    """A comma may be part of a name. But before the first level again, it starts another path."""
    root = re.split("[>/,]", cell, maxsplit=1)[0].strip()
    return re.split(rf",\s*(?={re.escape(root)}\s*[>/])", cell) if root else [cell]
