"""Whether any fact bears an answer out. It compares words, and cannot tell yes from no."""

from collections.abc import Iterable

from pipeline.evaluation.new_content import NEGATIONS, content_stems
from pipeline.evaluation.words import words_of

NEW_WORDS = 2


def is_supported(question: str, answer: str, facts: Iterable[str]) -> bool:
    """One fact must touch on the question, and hold some of what the answer adds to it."""
    asked = _stems(question)
    added = _stems(answer) - asked
    needed = min(NEW_WORDS, len(added)) or 1
    return any(fact & asked and len(fact & added) >= needed for fact in map(_stems, facts))


def _stems(text: str) -> set[str]:
    return content_stems(words_of(text)) - set(NEGATIONS.values())
