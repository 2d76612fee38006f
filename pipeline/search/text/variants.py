"""Other ways to write a word that no stem joins: irregular plurals, and numbers."""

from fractions import Fraction
from functools import lru_cache

from inflex import Noun

_CARDINALS = """one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen twenty""".split()  # noqa: SIM905
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth".split()  # noqa: SIM905
_ROMAN_UNITS = ["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"]
ROMAN = {"x" * (number // 10) + _ROMAN_UNITS[number % 10]: number for number in range(1, 40)}
_NUMBERS = ROMAN | {
    word: number for words in (_CARDINALS, _ORDINALS) for number, word in enumerate(words, 1)
}
_NUMBERS |= {str(number): number for number in ROMAN.values()}
_YEARS, _DENOMINATORS = range(2000, 2100), (2, 4, 8, 16, 32, 64)


@lru_cache(10_000)
def noun_forms(word: str) -> frozenset[str]:
    """`knife` and `knives`, for either."""
    if not (word.isascii() and word.isalpha() and len(word) > 2):
        return frozenset([word])
    noun = Noun(word)
    return frozenset([word, noun.singular().lower(), noun.plural().lower()])


@lru_cache(10_000)
def number_forms(piece: str) -> frozenset[str]:
    """`3`, `iii`, `three` and `third`, for any of them. A year may lose its century."""
    if len(piece) == 4 and piece.isdecimal() and int(piece) in _YEARS:
        return frozenset([piece, piece[2:]])
    return frozenset([piece, *(each for each in _NUMBERS if _NUMBERS[each] == _NUMBERS.get(piece))])


def other_fraction(word: str) -> str | None:
    """`0.75` for `3/4`, and the reverse."""
    if not (word.isascii() and len(word) < 10 and (word.startswith("0.") or "/" in word)):
        return None
    try:
        value = Fraction(word)
    except (ValueError, ZeroDivisionError):
        return None
    if value >= 1 or value.denominator not in _DENOMINATORS:
        return None
    return str(float(value) if "/" in word else value)
