"""The prompt's template, filled in."""

import re
from collections.abc import Mapping, Sequence

PROMPT = """\
Customers answer questions about a product that they own.
Product: {title}
From the reviews: {facts}
I wrote earlier: {history}
Question: {question}
My answer:"""
FIELDS = ("title", "facts", "history", "question")
LISTS = {"facts", "history"}
_FIELD = re.compile(r"\{\s*(\w+)\s*\}")


def fields_of(template: str) -> list[str]:
    return _FIELD.findall(template)


def checked_template(template: str) -> str:
    """Whatever YAML leaves at its end is dropped, as a model reads that as the answer's start."""
    names = fields_of(template)
    if unknown := [name for name in names if name not in FIELDS]:
        raise ValueError(f"has {{{unknown[0]:.40}}}. The fields are {', '.join(FIELDS)}")
    if "question" not in names:
        raise ValueError("needs {question}")
    for line in template.splitlines():
        on_line = set(fields_of(line))
        if on_line & LISTS and len(on_line) > 1:
            raise ValueError("needs {facts} and {history} on lines with no other field")
    return template.rstrip()


def filled(template: str, fields: Mapping[str, Sequence[str]]) -> str:
    """A line stands once for each text of its field, and is left out if it would have none."""
    lines = []
    for line in template.splitlines():
        count = max((len(fields[name]) for name in fields_of(line)), default=1)
        lines += [_filled_line(line, fields, place) for place in range(count)]
    return "\n".join(lines)


def _filled_line(line: str, fields: Mapping[str, Sequence[str]], place: int) -> str:
    """In one pass, so that braces in a review stay as they are."""
    return _FIELD.sub(lambda found: "".join(fields[found[1]][place : place + 1]), line)
