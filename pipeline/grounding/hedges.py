"""Sentences that look like an answer, but are not their writer's own finding on this product."""

import re

from pipeline.facts import Fact
from pipeline.grounding.verdicts import opening_verdict, statement_of
from pipeline.grounding.words import clauses_of, content_stems, is_negated, stems_in_order

ALIKE_QUESTIONS = 2 / 3  # The share of a question's words that another must have.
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
_TURN = re.compile(
    r"\W{0,5}(?:but|however|unfortunately|sadly|except|no|nope|not|never|wrong"
    r"|(?:\w+ ){0,2}\w+(?:n['’]t| not| never))\b",
    re.IGNORECASE,
)


def is_unsure(text: str) -> bool:
    return bool(_UNSURE.search(text))


def is_hearsay(text: str) -> bool:
    return bool(_HEARSAY.search(text))


def needs_next(sentence: str, following: str) -> bool:
    """Alone, the first sentence of "I tried it on a Mac. It did not work." would mislead."""
    return is_hearsay(sentence) or not content_stems(sentence) or bool(_TURN.match(following))


def replies_to_another(question: str, fact: Fact) -> bool:
    """A "yes, it works" about a PC says nothing of a Mac, and must not be given as if it did."""
    if not fact.question:
        return False
    ours, theirs, said = map(content_stems, (question, fact.question, fact.text))
    if len(ours & said) > len(ours) / 2 and not any(stem[-1].isdigit() for stem in ours - said):
        return False
    return bool(theirs - ours - said) and bool(ours - theirs - said)


def is_bare_reply_to_another(question: str, fact: Fact) -> bool:
    """Such as "Yes." under a question that only resembles this one. It is no evidence at all."""
    ours = content_stems(question)
    is_bare = ours.isdisjoint(content_stems(fact.text))
    is_alike = len(ours & content_stems(fact.question)) >= ALIKE_QUESTIONS * len(ours)
    return is_bare and not is_alike and replies_to_another(question, fact)


def may_give_verdict(question: str, fact: Fact) -> bool:
    asked = stems_in_order(statement_of(question) or question)
    known = content_stems(fact.in_full)
    if is_unsure(fact.text) or is_hearsay(fact.text) or known.isdisjoint(asked):
        return False
    # What holds for Windows 8 or a child of 9 may not hold for Windows 7 or a child of 11.
    if any(stem[-1].isdigit() and stem not in known for stem in asked):
        return False
    # Two questions may be the same in other words, but not if their objects differ.
    return names_its_object(question, fact) or not replies_to_another(question, fact)


def names_its_object(question: str, fact: Fact) -> bool:
    """The last content word is usually what is asked about, as "case" is in "Is there a case?"."""
    asked = stems_in_order(statement_of(question) or question)
    return set(asked[-1:]) <= content_stems(fact.in_full)


def is_on_point(question: str, fact: Fact) -> bool:
    """Whether it has enough of the question's words to count beside a better fact."""
    asked = content_stems(statement_of(question) or question)
    return len(asked & content_stems(fact.in_full)) >= len(asked) / 2


def denies(question: str, fact: Fact) -> bool:
    """Whether it says no in so many words."""
    return is_negated(nearest_clause(question, fact)) or opening_verdict(fact.text) == "no"


def nearest_clause(question: str, fact: Fact) -> str:
    """The one that is most about the question."""
    asked = content_stems(question)
    clauses = clauses_of(fact.text) or [""]
    return max(clauses, key=lambda clause: len(asked & content_stems(clause)))
