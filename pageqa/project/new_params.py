"""Bringing a user's params.yaml to a release's keys, without touching any other line of it."""

import json
import re
from collections.abc import Iterator
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap

from pipeline.config import validate
from pipeline.left_out_params import without_retired
from pipeline.params import PARAMS, parse_section
from pipeline.search.params import SearchParams


def with_new_params(own: str, old_preset: str, new_preset: str) -> str:
    """Each comes with its comment, and with the value that it had while it was left out.

    They are added so that they can be seen, and set with `-S`. Left out, they mean the same.
    """
    old, new = YAML().load(old_preset), YAML().load(new_preset)
    defaults = validate(old, PARAMS).sections()
    defaults["search"] = parse_section(SearchParams, old["search"], PARAMS, "search").model_dump()
    lines, ending = own.splitlines(keepends=True), "\r\n" if "\r\n" in own else "\n"
    additions: dict[int, list[str]] = {}  # By the line that they go before.

    def gather(mine: Any, old: Any, new: Any, defaults: Any, line: int) -> None:
        if not isinstance(mine, CommentedMap) or mine.fa.flow_style():
            return
        for key in new:
            if key not in mine and key not in old and key in defaults:
                written = _param_lines(new_preset, new, key, defaults[key], mine.lc.col)
                additions.setdefault(line, []).extend(written)
            elif key in mine and key in old and isinstance(new[key], dict):
                below_heading = mine.lc.key(key)[0] + 1
                gather(mine[key], old[key], new[key], defaults[key], below_heading)

    gather(YAML().load(own), old, new, defaults, len(lines))
    if len(lines) in additions and not lines[-1].endswith("\n"):
        lines[-1] += ending
    for line in sorted(additions, reverse=True):
        lines[line:line] = [text + ending for text in additions[line]]
    return "".join(lines)


def without_retired_lines(own: str) -> str:
    values = YAML().load(own)
    old, new = values.get("grounded", {}), without_retired(values).get("grounded", {})
    if old == new or old.fa.flow_style():
        return own
    lines = own.splitlines(keepends=True)
    for key in reversed(old):
        line = old.lc.key(key)[0]
        if key not in new:
            del lines[line - len(_comments_above(lines, line)) : line + 1]
        elif new[key] != old[key]:
            lines[line] = re.sub(r": +[^\s#]+", ":", lines[line], count=1)
    return "".join(lines)


def _param_lines(preset: str, section: Any, key: str, value: Any, indent: int) -> Iterator[str]:
    for comment in _comments_above(preset.splitlines(), section.lc.key(key)[0]):
        yield " " * indent + comment
    if isinstance(value, dict) and value:
        yield " " * indent + f"{key}:"
        for inner in section[key]:
            yield from _param_lines(preset, section[key], inner, value[inner], indent + 2)
    else:
        yield " " * indent + f"{key}: {_as_yaml(value)}"


def _comments_above(lines: list[str], line: int) -> list[str]:
    start = line
    while start and lines[start - 1].lstrip().startswith("#"):
        start -= 1
    return [comment.strip() for comment in lines[start:line]]


def _as_yaml(value: Any) -> str:
    """JSON is YAML, and a plain word needs no quotes."""
    is_word = isinstance(value, str) and value.isidentifier() and YAML().load(value) == value
    return value if is_word else json.dumps(value)
