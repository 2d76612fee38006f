"""Grammatical person, which must not matter when a claim is compared with a fact."""

import re

# Not the "i" of "i.e." or "i/o".
FIRST_PERSON = re.compile(
    r"\b(i|im|ive|me|my|mine|myself|we|our|ours)\b(?!\.\w|[-/])", re.IGNORECASE
)
_THIRD_PERSON = {
    "i am": "they are",
    "i'm": "they are",
    "im": "they are",
    "i was": "they were",
    "i wasn't": "they weren't",
    "ive": "they've",
    "i": "they",
    "we": "they",
    "me": "them",
    "my": "their",
    "our": "their",
    "mine": "theirs",
    "ours": "theirs",
    "myself": "themselves",
}
_LONGEST_FIRST = "|".join(sorted(_THIRD_PERSON, key=len, reverse=True))
_FIRST = re.compile(rf"\b({_LONGEST_FIRST})\b(?!\.\w|[-/])", re.IGNORECASE)


def in_third_person(text: str) -> str:
    return _FIRST.sub(lambda found: _THIRD_PERSON[found[0].lower()], text.replace("’", "'"))
