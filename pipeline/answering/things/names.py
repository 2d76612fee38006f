"""The names of things in a text, and whether two of them name the same thing."""

import re
from collections.abc import Callable, Collection, Iterable
from itertools import pairwise

from pipeline.text.stop_words import FUNCTION_WORDS, STOP_WORDS

LONGEST_NAME = 5  # Words.
_TOKEN = re.compile(r"[^\W_]+(?:[-.][^\W_]+)*\+?(?:['’]\w+|(?<=\d)\")?|\S")
# A size, such as 500GB or 43-inch, is no part of a name.
_MEASURE = re.compile(r"[\d.]+(?:-?(?:[gtm]b|inch|in-1|cup|speed|piece|mm|oz|v|w|k)|\")", re.I)
_PIECE = re.compile(r"\b\d[a-z]{1,2}\b|\d+|[^\W\d_]+|\+")  # A 3DS is no DS, nor an S8+ an S8.
_SPELT = {"plus": "+", "ii": "2", "iii": "3", "iv": "4"}
_NOT_NAMES = (STOP_WORDS | FUNCTION_WORDS) - {"one", "s"}
# How much a word is written with a capital: as "Xbox" is, or "Mini", which only ends a name.
PROPER, PARTLY_PROPER = 2, 0.55


def names_in(
    text: str, properness: Callable[[str], float], pairs: Collection[tuple[str, str]] = ()
) -> list[str]:
    """`pairs` are words that go together in a name, so that "xbox one" is not cut short."""
    runs: list[list[str]] = [[]]
    tokens = [re.sub(r"['’]s$", "", token) for token in _TOKEN.findall(text)]
    for before, word, after in zip([".", *tokens], tokens, [*tokens[1:], "."], strict=False):
        if word.lower() in _NOT_NAMES or is_measure(word) or not word[0].isalnum():
            is_name = False
        elif runs[-1]:
            is_plain = word.isalpha() and word.islower() and properness(word) < PARTLY_PROPER
            is_name = not is_plain or word == "one" or (before.lower(), word) in pairs
        else:
            has_capital = word.istitle() and before not in ".!?:"
            is_coded = not word.isalpha() and any(map(str.isdigit, word))
            is_marked = has_capital or is_coded or not word[1:].islower()
            is_marked |= (word.lower(), after.lower()) in pairs or properness(word) >= PROPER
            is_name = is_marked and len(word) > 1 and any(map(str.isalpha, word))
        if is_name and not re.search(r"['’][a-z]", word):
            runs[-1].append(word)
        elif runs[-1]:
            runs.append([])
    return [" ".join(run) for run in runs if 0 < len(run) <= LONGEST_NAME]


def is_measure(word: str) -> bool:
    return bool(_MEASURE.fullmatch(word))


def pairs_in(names: Iterable[str]) -> set[tuple[str, str]]:
    return {pair for name in names for pair in pairwise(name.lower().split())}


def could_be(name: str, thing: str) -> bool:
    """As "Xbox" could be an Xbox One S. "Sony PS4" could be a PS4, but "PS4 Pro" could not."""
    return _within(name, thing) or (_within(thing, name) and _end_alike(name, thing))


def is_same(name: str, thing: str) -> bool:
    return could_be(name, thing) and _end_alike(name, thing)


def is_model_of(name: str, family: str) -> bool:
    return could_be(family, name) and not is_same(family, name)


def distinct(names: list[str]) -> list[str]:
    """The first spelling of each. "Xbox" goes, if "Xbox One" is there."""
    kept: list[str] = []
    for name in names:
        is_vaguer = name.isalpha() and any(is_model_of(other, name) for other in names)
        if not is_vaguer and not any(is_same(name, other) for other in kept):
            kept.append(name)
    return kept


def _within(name: str, thing: str) -> bool:
    pieces = _pieces(thing)
    runs = {"".join(pieces[at : at + size]) for at in range(len(pieces)) for size in (2, 3)}
    runs |= {word[0] + number for word, number in pairwise(pieces) if number.isdigit()}  # N64.
    return "".join(_pieces(name)) in runs or all(
        piece in runs or any(_alike(piece, other) for other in pieces) for piece in _pieces(name)
    )


def _end_alike(name: str, thing: str) -> bool:
    return _alike(_pieces(name)[-1], _pieces(thing)[-1])


def _alike(first: str, second: str) -> bool:
    """The same, or one is short for the other, as PS is for PlayStation."""
    short, long = sorted((first, second), key=len)
    letters = iter(long)
    is_short_for = short.isalpha() and 1 < len(short) <= len(long) / 2 and short[0] == long[0]
    is_plural = len(short) > 2 and long == f"{short}s"
    return (
        short == long or is_plural or (is_short_for and all(letter in letters for letter in short))
    )


def _pieces(name: str) -> list[str]:
    # "XM4s" is a plural, and "iPhone 6s" is not.
    plain = re.sub(r"[-'’]|(?<=[a-z]\d)s$", "", name.lower())
    return [_SPELT.get(each, each) for each in _PIECE.findall(plain)]
