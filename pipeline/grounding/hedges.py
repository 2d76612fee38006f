"""Part of `llm`'s check: text that looks like an answer, but is no finding on what was asked."""

import re

from pipeline.facts import Fact
from pipeline.grounding.verdicts import statement_of
from pipeline.grounding.words import content_stems, stems_in_order

_UNSURE = re.compile(
    r"not sure|n['’]?t know|not know|no idea|n['’]t (?:tried|remember)", re.IGNORECASE
)
_HEARSAY = re.compile(
    r"\b(?:they (?:say|said|claim)|claim(?:s|ed)"
    r"|(?:seller|box|listing|description|ad) (?:says|said)"
    r"|supposed(?:ly| to)|advertised|was told|wish|hop(?:ed|ing)|thought|expected"
    r"|my (?:old|previous|last|other))\b",
    re.IGNORECASE,
)


def replies_to_another(question: str, fact: Fact) -> bool:
    """A "yes, it works" about a PC says nothing of a Mac, and must not be given as if it did."""
    if not fact.question:
        return False
    ours, theirs, said = map(content_stems, (question, fact.question, fact.text))
    if len(ours & said) > len(ours) / 2 and not any(stem[-1].isdigit() for stem in ours - said):
        return False
    return bool(theirs - ours - said) and bool(ours - theirs - said)


def may_give_verdict(question: str, fact: Fact) -> bool:
    asked = stems_in_order(statement_of(question) or question)
    known = content_stems(fact.in_full)
    if _UNSURE.search(fact.text) or _HEARSAY.search(fact.text) or known.isdisjoint(asked):
        return False
    # What holds for Windows 8 or a child of 9 may not hold for Windows 7 or a child of 11.
    if any(stem[-1].isdigit() and stem not in known for stem in asked):
        return False
    # Two questions may be the same in other words, but not if their objects differ.
    return _names_its_object(question, fact) or not replies_to_another(question, fact)


def _names_its_object(question: str, fact: Fact) -> bool:
    """The last content word is usually what is asked about, as "case" is in "Is there a case?"."""
    asked = stems_in_order(statement_of(question) or question)
    return set(asked[-1:]) <= content_stems(fact.in_full)
