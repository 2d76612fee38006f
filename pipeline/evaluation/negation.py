"""A statement turned into its opposite."""

import re

_NEGATION = re.compile(
    r"(?<=\bcan)(?:not|['’]t)\b|\bwon['’]t\b|(?<!\bca)n['’]t\b| not\b", re.IGNORECASE
)
_AUXILIARY = re.compile(r"\b(is|are|was|were|does|do|did|can|will|should)\b", re.IGNORECASE)


def flip_negation(text: str) -> str | None:
    """None if the text has no verb that this can negate."""
    if _NEGATION.search(text):
        return _NEGATION.sub(lambda found: "will" if found[0][0] in "wW" else "", text, count=1)
    return _AUXILIARY.sub(r"\1 not", text, count=1) if _AUXILIARY.search(text) else None
