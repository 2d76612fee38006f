"""How a title is built: what it names, what that is for, and which variant it is."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from enum import IntEnum
from itertools import pairwise
from typing import NamedTuple

from pipeline.search.text.terms import typed_text, typed_words

OPENING_WORDS = 12
LEAST_REPEATS = 3  # Of a title's ending, for it to be a variant's name.
_BREAK = re.compile(
    r"(\s(?:for|compatible with|compatible|fits|with|without|w/|by|[-–—|/+])(?=\s)"
    r"|[()\[\]]|[,:;.!](?=\s))"
)
_FOR, _BRACKETS = (
    ("for", "compatible with", "compatible", "fits"),
    {"(": 1, "[": 1, ")": -1, "]": -1},
)
_WITH, _DASHES = ("with", "without", "w/", "by", "+"), tuple("-–—|,")
_HYPHENATED = re.compile(r"(?<!\w)\w+(?:[-‐‑]\w+)+")


class Role(IntEnum):
    MAIN = 0  # `Controller Skin`
    FOR = 1  # `for PS4`
    WITH = 2  # `with 2 Caps`
    VARIANT = 3  # `(Red)`


class Part(NamedTuple):
    words: str  # As `typed_text` gives them.
    role: Role
    after: str  # The word or sign that comes before it.


def name_of(title: str | None, description: str | None) -> str:
    """A description mostly starts with the name, so it stands in for a missing title."""
    return title or " ".join((description or "").split()[:OPENING_WORDS])


def parsed(titles: Sequence[str]) -> list[list[Part]]:
    """An ending after a dash is a variant's name if it is one word, or many titles share it."""
    split = [list(parts_of_title(title)) for title in titles]
    lasts = [
        (parts, max(n for n, part in enumerate(parts) if not n or part.role is not Role.VARIANT))
        for parts in split
        if len(parts) > 1
    ]
    endings = Counter(parts[last].words for parts, last in lasts)
    for parts, last in lasts:
        ending, _, after = parts[last]
        if last and after in _DASHES and (" " not in ending or endings[ending] >= LEAST_REPEATS):
            parts[last] = Part(ending, Role.VARIANT, after)
    return split


def parts_of_title(title: str) -> Iterator[Part]:
    texts, role, depth, has_begun = ["", *_BREAK.split(title.lower())], Role.MAIN, 0, False
    for before, text in zip(texts[::2], texts[1::2], strict=True):
        after = before.strip()
        depth = max(0, depth + _BRACKETS.get(after, 0))
        if has_begun and not depth:
            role = Role.FOR if after in _FOR else Role.WITH if after in _WITH else role
        if words := " ".join(typed_text(f"{after} {text}").split()):
            has_begun |= not depth
            yield Part(words, Role.VARIANT if depth else role, after)


def head_of(query: str) -> str | None:
    """The word that says what a thing is: `skin` in `Controller Skin for PS4`."""
    main = (part.words for part in parts_of_title(query) if part.role is Role.MAIN)
    return next((words.rpartition(" ")[2] for words in main), None)


def family_name(parts: list[Part]) -> str:
    """The same for every variant."""
    return " ".join(part.words for part in parts if part.role is not Role.VARIANT)


def compounds_of(title: str) -> Iterator[str]:
    """`spiderman`, for `Spider-Man`."""
    for each in _HYPHENATED.findall(title):
        yield from map("".join, pairwise(typed_words(each)))
