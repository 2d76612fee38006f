"""The words, numbers and negations of a sentence, for comparing it with another."""

import re

from pipeline.words import folded, has_word, stem
from pipeline.words import words_of as plain_words

# Far fewer than spaCy's stop words, which hold such words as "front", "only" and "empty".
FUNCTION_WORDS = frozenset(
    """a an the this that these those it its they them their theirs i me my mine we us our ours you
    your he she his her him there here is are was were be been being am do does did done has have
    had will would can could should may might shall of to in on at for with from by as and or but
    so if then than also too just very really about s ve ll d m re yes item product""".split()  # noqa: SIM905
)
NEGATIONS = frozenset(["no", "not", "never", "none", "nothing", "neither", "nor", "without"])
_NUMBER_WORDS = {
    word: str(number)
    for number, word in enumerate(
        [
            "one",
            "two",
            "three",
            "four",
            "five",
            "six",
            "seven",
            "eight",
            "nine",
            "ten",
            "eleven",
            "twelve",
        ],
        start=1,
    )
}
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
_SENTENCE_END = re.compile(
    r"(?<=[.!?।؟])\s+|(?<=[。！？])\s*|(?<=[a-z]{2}[.!?])(?=[A-Za-z]{2,}\s|[Ii]\s)"
)
_ABBREVIATION = re.compile(r"\b(?:e\.g|i\.e|vs|approx|mr|mrs|dr|st|u\.s)\.$", re.IGNORECASE)
_CLAUSE_END = re.compile(r"[,;()]\s|[.!?]+\s|\s-+\s|\b(?:but|although|though|however|because)\b")


def words_of(text: str) -> list[str]:
    """In lower case, with "doesn't" as "does not", and numbers in plain digits."""
    spelt_out = _CONTRACTED.sub(r"\1\2 not", re.sub(r"\bwon['’]?t\b", "will not", text.lower()))
    spelt_out = _ONE_AS_PRONOUN.sub(r"\1", spelt_out)
    words = []
    for place, part in enumerate(_NUMBER.split(spelt_out)):
        words += [_plain_number(folded(part))] if place % 2 else plain_words(part)
    return [_NUMBER_WORDS.get(word, word) for word in words]


def stems_in_order(text: str) -> list[str]:
    words = (
        word for word in words_of(text) if word not in FUNCTION_WORDS and word not in NEGATIONS
    )
    return list(map(stem_of, words))


def content_stems(text: str) -> set[str]:
    return set(stems_in_order(text))


def stem_of(word: str) -> str:
    return _UNITS.get(word) or stem(word)


def quantities_of(text: str) -> set[tuple[str, str | None]]:
    """Each number, with the unit that follows it."""
    words = words_of(text)
    pairs = zip(words, [*words[1:], ""], strict=False)
    return {(word, _UNITS.get(following)) for word, following in pairs if word[-1].isdigit()}


def is_negated(text: str) -> bool:
    return not NEGATIONS.isdisjoint(words_of(text))


def sentences_of(text: str) -> list[str]:
    """Shoppers often leave out the space after a full stop."""
    sentences: list[str] = []
    for part in filter(None, _SENTENCE_END.split(text.strip())):
        is_cut_short = sentences and _ABBREVIATION.search(sentences[-1][-10:])
        if is_cut_short or (sentences and not has_word(part)):
            sentences[-1] += f" {part}"
        else:
            sentences.append(part)
    return sentences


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
