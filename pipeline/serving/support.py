"""Whether any fact bears an answer out. It compares words, and cannot tell yes from no."""

from collections.abc import Iterable

from pipeline.evaluation.metrics.new_content import NEGATIONS, content_stems
from pipeline.evaluation.words import words_of

NEW_WORDS = 2
_VERDICTS = content_stems(("yes", *NEGATIONS))


def is_supported(question: str, answer: str, facts: Iterable[str]) -> bool:
    """One fact must hold all its words, or touch on the question and hold some that it adds."""
    asked, said = _stems(question), _stems(answer)
    if not said:
        return False
    added = said - asked
    needed = max(1, min(NEW_WORDS, len(added)))
    return any(
        said <= fact or (fact & asked and len(fact & added) >= needed)
        for fact in map(_stems, facts)
    )


def _stems(text: str) -> set[str]:
    return content_stems(words_of(text)) - _VERDICTS
