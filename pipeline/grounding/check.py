"""Whether a fact bears a claim out. Rules come first, as models overlook numbers and "not"."""

import math
from itertools import pairwise

from pipeline.facts import Fact
from pipeline.grounding.injection import is_prompt_injection
from pipeline.grounding.person import in_third_person
from pipeline.grounding.verdicts import statement_of, without_verdict
from pipeline.grounding.words import (
    clauses_of,
    content_stems,
    is_negated,
    quantities_of,
    spelt_out_words,
    statements_of,
    stems_in_order,
)
from pipeline.text.cross_encoder import CrossEncoder
from pipeline.text.words import is_unspaced, words_of

ENTAILED = math.log(0.5)
LEAST_SHARED = 0.5  # Of a claim's content words. With fewer, the model is not trusted.
_JOINERS = {"the", "a", "an", "as", "is"}  # "weight: 2 lb" and "the weight as 2 lb" are the same.
FEWEST_WORDS, FEWEST_STUTTERS = 5, 2
STUTTERS = 0.2  # The share of words that repeat the one before.
LEAST_DISTINCT = 1 / 3


class Checker:
    """Without an entailment model, it passes only claims that repeat whole clauses."""

    def __init__(self, model: CrossEncoder | None) -> None:
        self._model = model

    def bears_out(self, fact: Fact, claim: str) -> bool:
        if is_prompt_injection(fact.in_full):
            return False
        if is_repeated(fact, claim):
            return True
        said = content_stems(claim)
        if not said or not has_quantities(fact, claim) or not _same_negation(fact, claim):
            return False
        if not self._model:
            return _has_clauses(fact, claim)
        stated = content_stems(" ".join([fact.question, *statements_of(fact.text)]))
        if len(said & stated) < LEAST_SHARED * len(said):
            return False
        return entails(self._model, fact, claim)


def entails(model: CrossEncoder, fact: Fact, claim: str) -> bool:
    pair = in_third_person(fact.in_full), in_third_person(claim)
    return bool(model.inference([pair])[0, 0] > ENTAILED)


def is_repeated(fact: Fact, claim: str) -> bool:
    """Whether the claim is one of the fact's whole sentences, but for its grammatical person."""
    wanted = _bare_words(claim)
    whole = [fact.text] if "?" not in fact.text else []
    return bool(wanted) and any(
        _bare_words(sentence) == wanted for sentence in whole + statements_of(fact.text)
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


def has_quantities(fact: Fact, claim: str) -> bool:
    """Each number must be there, and with no other unit."""
    found = quantities_of(fact.in_full)
    numbers = {number for number, _ in found}
    return all(
        number in numbers and (unit is None or {(number, unit), (number, None)} & found)
        for number, unit in quantities_of(claim)
    )


def _has_clauses(fact: Fact, claim: str) -> bool:
    """Whether each clause of the claim has just the content words of one of the fact's."""
    theirs = [
        stems_in_order(each) for text in statements_of(fact.text) for each in clauses_of(text)
    ]
    return all(stems_in_order(clause) in [[], *theirs] for clause in clauses_of(claim))


def _same_negation(fact: Fact, claim: str) -> bool:
    """Each clause of the claim is compared with the fact's clauses that are most like it."""
    theirs = [clause for sentence in statements_of(fact.text) for clause in clauses_of(sentence)]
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
        word
        for word in spelt_out_words(in_third_person(without_verdict(text)))
        if word not in _JOINERS
    ]


def is_degenerate(text: str) -> bool:
    """As in "internet internet internet an to to", or a text with no word at all."""
    words = words_of(text)
    if len(words) < FEWEST_WORDS or is_unspaced(words[0]):
        return not words
    stutters = sum(one == other and not one.isdigit() for one, other in pairwise(words))
    is_repetitive = len(set(words)) < LEAST_DISTINCT * len(words)
    return is_repetitive or stutters >= max(FEWEST_STUTTERS, STUTTERS * len(words))
