"""Questions that ask for a yes or a no, and answers that give one."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Literal

from pipeline.reader.labels import Side

Verdict = Literal["yes", "no", "mixed"]
LONGEST_CLAUSE = 500  # Characters. No more is searched, so that the time is bounded.

# In "no idea" and "no lag at all", the word is no verdict. So it must be set off from what follows.
_OPENING_VERDICT = re.compile(
    r"\W{0,5}(?:(?:(?P<yes>yes|yep|yeah|yup)|nope)(?![\w'’]|-\w)"
    r"|no(?= ?[,.!:;–—]| -|\s*$| (?:it|its|they|this|that|these|there|i|you|we|the|not)\b))"
    r"[\s,.!:;–—-]*",
    re.IGNORECASE,
)
_AUXILIARY = "is|are|was|were|do|does|did|can|could|will|would|should|has|have"
_CLAUSE_START = r"(?:^|[,;:]|\s-|\b(?:and|but|so|also|hi|hello)\b)\W{0,5}"
_ASKING = re.compile(
    # An auxiliary that opens a clause: "nice bag, but does it fold?"
    rf"{_CLAUSE_START}(?P<auxiliary>{_AUXILIARY})\s+(?P<rest>.+)"
    # Or one before a pronoun, where the comma is missing: "I travel a lot does it fold?"
    rf"|\b(?P<late_auxiliary>{_AUXILIARY})\s+(?P<late_rest>(?:it|this|these|they)\b.*)",
    re.IGNORECASE,
)
_QUESTION_WORD = re.compile(r"\b(what|whats|how|which|where|when|why|who)\b", re.IGNORECASE)
# "Can anyone tell me if it folds?" asks whether it folds, and not whether anyone can tell.
_POLITE = re.compile(
    r"\b(?:(?:can|could|would|will|do|does)\s+(?:you|any\s?one|anybody|some\s?one|somebody)\s+"
    r"(?:please\s+)?(?:tell|know|confirm|advise|explain|give|provide|recommend|suggest)"
    r"|wondering|(?:want|need|like) to know)\b(?:\s+(?:me|us))?\s*(?P<whether>if\b|whether\b)?",
    re.IGNORECASE,
)
# "Is it red or blue?" offers a choice. "Does it contain nuts or milk?" does not.
_CHOICE = re.compile(
    rf"(?:^(?:is|are)\b|\bcomes? in\b).*\bor\b(?! no)|\bor (?:{_AUXILIARY}|just|only|we|i)\b",
    re.IGNORECASE,
)
_PRONOUNS = {"it", "they", "there", "i", "you", "we", "this", "these", "those", "that"}


def opening_verdict(text: str) -> Side | None:
    found = _OPENING_VERDICT.match(text)
    if not found:
        return None
    return "yes" if found["yes"] else "no"


def without_verdict(text: str) -> str:
    found = _OPENING_VERDICT.match(text)
    return text[found.end() :] if found else text


def agreed_verdict(texts: Iterable[str]) -> Verdict | None:
    """Of those that open with one. It is `mixed` if they differ."""
    verdicts = set(filter(None, map(opening_verdict, texts)))
    return "mixed" if len(verdicts) > 1 else next(iter(verdicts), None)


@lru_cache(1000)
def statement_of(question: str) -> str | None:
    """What a yes would say: "Is it loud?" gives "it is loud". None for any other question."""
    sentences = re.split(r"(?<=[?!])\s*|(?<=\.)\s+", question)
    asking_ones = [each for each in sentences if each.endswith("?") and len(each) > 1]
    if len(asking_ones) > 1:  # A yes or a no would not show which of them it is for.
        return None
    for sentence in asking_ones or sentences:
        if polite := _POLITE.search(sentence):
            if polite["whether"]:
                return sentence[polite.end() :].strip(" ?.!") or None
            return None
        asking = _ASKING.search(sentence)
        before = sentence[: asking.start()] if asking else sentence
        # In "when it rains, does it leak?" the question word opens only a side clause.
        starts_a_clause = asking and asking["rest"] and "," in asking[0][:2]
        if _QUESTION_WORD.search(before) and (asking or "?" in sentence) and not starts_a_clause:
            return None
        if asking and (asking["rest"] or "?" in sentence):
            auxiliary = asking["auxiliary"] or asking["late_auxiliary"]
            rest = (asking["rest"] or asking["late_rest"]).strip(" ?.!")
            is_choice = _CHOICE.search(f"{auxiliary} {rest}"[:LONGEST_CLAUSE])
            return None if is_choice or not rest else _in_statement_order(auxiliary.lower(), rest)
    return None


def _in_statement_order(auxiliary: str, rest: str) -> str:
    """With no parser, the subject is taken to be a pronoun, or else the first two words."""
    words = rest.split()
    is_copula = auxiliary in ("is", "are", "was", "were")
    if not is_copula and "be" in words:
        subject_end = words.index("be")
    elif is_copula:
        subject_end = 1 if words[0].lower() in _PRONOUNS else 2
    elif words[0].lower() in ("it", "they", "i", "you", "we"):
        subject_end = 1
    else:
        return rest  # "this case fit a tablet" is clear enough without its "will".
    return " ".join([*words[:subject_end], auxiliary, *words[subject_end:]])
