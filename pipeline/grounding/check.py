"""Whether a passage bears a claim out. Rules come first, as models overlook numbers and "not"."""

import math

from pipeline.cross_encoder import CrossEncoder
from pipeline.grounding.orders import gives_orders
from pipeline.grounding.passages import Passage
from pipeline.grounding.persons import in_third_person
from pipeline.grounding.verdicts import statement_of, without_verdict
from pipeline.grounding.words import (
    clauses_of,
    content_stems,
    is_negated,
    quantities_of,
    stems_in_order,
    words_of,
)

ENTAILED = math.log(0.5)
LEAST_SHARED = 0.5  # Of a claim's content words. With fewer, the model is not trusted.
_JOINERS = {"the", "a", "an", "as", "is"}  # "weight: 2 lb" and "the weight as 2 lb" are the same.


class Checker:
    """Without an entailment model, it passes only claims that repeat whole clauses."""

    def __init__(self, model: CrossEncoder | None) -> None:
        self._model = model

    def bears_out(self, passage: Passage, claim: str) -> bool:
        if gives_orders(passage.in_full):
            return False
        if is_repeated(passage, claim):
            return True
        said = content_stems(claim)
        if not said or not has_quantities(passage, claim) or not _same_negation(passage, claim):
            return False
        if not self._model:
            return _has_clauses(passage, claim)
        stated = content_stems(" ".join([passage.asked, *passage.statements]))
        if len(said & stated) < LEAST_SHARED * len(said):
            return False
        return entails(self._model, passage, claim)


def entails(model: CrossEncoder, passage: Passage, claim: str) -> bool:
    pair = in_third_person(passage.in_full), in_third_person(claim)
    return bool(model.inference([pair])[0, 0] > ENTAILED)


def is_repeated(passage: Passage, claim: str) -> bool:
    """Whether the claim is one of the passage's whole sentences, but for its grammatical person."""
    wanted = _bare_words(claim)
    whole = [passage.text] if "?" not in passage.text else []
    return bool(wanted) and any(
        _bare_words(sentence) == wanted for sentence in whole + passage.statements
    )


def verdict_fits(question: str, verdict: str | None, claims: list[str]) -> bool:
    """A yes needs a claim that restates the question, and a no one that denies it.

    This compares words, so it also fails some right verdicts.
    """
    statement = statement_of(question)
    if verdict not in ("yes", "no") or statement is None:
        return True
    asked = content_stems(statement)
    clauses = (clause for claim in claims for clause in clauses_of(claim))
    agreements = {
        is_negated(clause) == is_negated(statement)
        for clause in clauses
        if asked and len(asked & content_stems(clause)) > LEAST_SHARED * len(asked)
    }
    return agreements == {verdict == "yes"}


def has_quantities(passage: Passage, claim: str) -> bool:
    """Each number must be there, and with no other unit."""
    found = quantities_of(passage.in_full)
    numbers = {number for number, _ in found}
    return all(
        number in numbers and (unit is None or {(number, unit), (number, None)} & found)
        for number, unit in quantities_of(claim)
    )


def _has_clauses(passage: Passage, claim: str) -> bool:
    """Whether each clause of the claim has just the content words of one of the passage's."""
    theirs = [stems_in_order(each) for text in passage.statements for each in clauses_of(text)]
    return all(stems_in_order(clause) in [[], *theirs] for clause in clauses_of(claim))


def _same_negation(passage: Passage, claim: str) -> bool:
    """Each clause of the claim is compared with the passage's clauses that are most like it."""
    theirs = [clause for sentence in passage.statements for clause in clauses_of(sentence)]
    for clause in clauses_of(claim):
        stems = content_stems(clause)
        shared = [len(stems & content_stems(other)) for other in theirs]
        if not any(shared):
            continue
        nearest = (
            other for other, count in zip(theirs, shared, strict=True) if count == max(shared)
        )
        if is_negated(clause) not in map(is_negated, nearest):
            return False
    return True


def _bare_words(text: str) -> list[str]:
    return [
        word for word in words_of(in_third_person(without_verdict(text))) if word not in _JOINERS
    ]
