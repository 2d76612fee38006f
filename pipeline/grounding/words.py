"""The words, numbers and negations of a sentence, for comparing it with another."""

import re

from pipeline.text.sentences import sentences_of
from pipeline.text.stop_words import FUNCTION_WORDS
from pipeline.text.words import folded, stem, words_of

NEGATIONS = frozenset(["no", "not", "never", "none", "nothing", "neither", "nor", "without"])
_ONE_TO_TWELVE = "one two three four five six seven eight nine ten eleven twelve"
_NUMBER_WORDS = {word: str(number) for number, word in enumerate(_ONE_TO_TWELVE.split(), start=1)}
_UNIT_SPELLINGS = {
    "inch": 'inch inches "',
    "foot": "foot feet ft",
    "yard": "yard yards yd",
    "mile": "mile miles",
    "mm": "mm millimeter millimeters millimetre millimetres",
    "cm": "cm centimeter centimeters centimetre centimetres",
    "metre": "m meter meters metre metres",
    "ounce": "ounce ounces oz",
    "pound": "pound pounds lb lbs",
    "gram": "g gram grams",
    "kg": "kg kilogram kilograms",
    "mg": "mg milligram milligrams",
    "ml": "ml milliliter milliliters",
    "litre": "l liter liters litre litres",
    "gallon": "gallon gallons gal",
    "quart": "quart quarts qt",
    "second": "second seconds sec",
    "minute": "minute minutes min mins",
    "hour": "hour hours hr hrs",
    "day": "day days",
    "week": "week weeks",
    "month": "month months",
    "year": "year years yr yrs",
    "volt": "v volt volts",
    "watt": "w watt watts",
    "amp": "amp amps",
    "mb": "mb megabytes",
    "gb": "gb gigabytes gigs",
    "tb": "tb terabytes",
    "percent": "% percent",
}
_UNITS = {word: unit for unit, words in _UNIT_SPELLINGS.items() for word in words.split()}
# A number with its separators and its sign of inches or percent. Words lie between these.
_NUMBER = re.compile(r'(\d+(?:,\d{3})*(?:[./]\d+)?|(?<![\w.])\.\d+|(?<=\d)["%])')
_CONTRACTED = re.compile(
    r"\b(?:(can)(?:not|['’]?t)"
    r"|(do|does|did|is|are|was|were|has|have|had|would|could|should)n['’]?t)\b"
)
_ONE_AS_PRONOUN = re.compile(r"\b(this|that|the|which|another|other|new|old|no|each|any) one\b")
_CLAUSE_END = re.compile(r"[,;()]\s|[.!?]+\s|\s-+\s|\b(?:but|although|though|however|because)\b")


def spelt_out_words(text: str) -> list[str]:
    """In lower case, with "doesn't" as "does not", and numbers in plain digits."""
    spelt_out = _CONTRACTED.sub(r"\1\2 not", re.sub(r"\bwon['’]?t\b", "will not", text.lower()))
    spelt_out = _ONE_AS_PRONOUN.sub(r"\1", spelt_out)
    words = []
    for place, part in enumerate(_NUMBER.split(spelt_out)):
        words += [_plain_number(folded(part))] if place % 2 else words_of(part)
    return [_NUMBER_WORDS.get(word, word) for word in words]


def stems_in_order(text: str) -> list[str]:
    words = (
        word
        for word in spelt_out_words(text)
        if word not in FUNCTION_WORDS and word not in NEGATIONS
    )
    return list(map(stem_of, words))


def content_stems(text: str) -> set[str]:
    return set(stems_in_order(text))


def stem_of(word: str) -> str:
    return _UNITS.get(word) or stem(word)


def quantities_of(text: str) -> set[tuple[str, str | None]]:
    """Each number, with the unit that follows it."""
    words = spelt_out_words(text)
    pairs = zip(words, [*words[1:], ""], strict=False)
    return {(word, _UNITS.get(following)) for word, following in pairs if word[-1].isdigit()}


def is_negated(text: str) -> bool:
    return not NEGATIONS.isdisjoint(spelt_out_words(text))


def statements_of(text: str) -> list[str]:
    """Its sentences, less its questions."""
    return [each for each in sentences_of(text) if not each.endswith("?")]


def clauses_of(text: str) -> list[str]:
    return [clause for clause in _CLAUSE_END.split(text) if clause.strip()]


def _plain_number(word: str) -> str:
    if not word[-1].isdigit():
        return word
    number = f"0{word}" if word.startswith(".") else word.replace(",", "")
    return number.rstrip("0").rstrip(".") if "." in number else number
