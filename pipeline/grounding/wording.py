"""Sentences that say what a fact says, and who says it."""

import re
from collections.abc import Iterable

from pipeline.facts import Fact, Source
from pipeline.grounding.check import Checker
from pipeline.grounding.claims import (
    ASKED_THE_SAME,
    CUSTOMERS_DISAGREE,
    SOURCES_DISAGREE,
    claims_of,
)
from pipeline.grounding.hedges import replies_to_another
from pipeline.grounding.reported_speech import FIRST_PERSON, in_third_person
from pipeline.grounding.verdicts import without_verdict
from pipeline.grounding.words import content_stems

DECLINED = "The reviews and the description do not say."
LONGEST_REPORTED = 35  # Words. A longer sentence runs on, and may have been cut off.
CUSTOMERS = (Source.REVIEW, Source.ANSWER)
SPEAKERS: dict[str, str] = {
    Source.TITLE: "The title",
    Source.DESCRIPTION: "The description",
    Source.FEATURE: "The description",
    Source.ATTRIBUTE: "The listing",
    Source.UNKNOWN: "The product page",
}
_FILLER = re.compile(
    r"(?:\W*(?:hi|hello|hey|well|honestly|frankly|actually|basically|also|however|plus|oh|okay|ok"
    r"|look|listen|right|overall|anyway|first|second|finally)\b\s*[,!:]+|(?:and|but|so)\b,?)\s*",
    re.IGNORECASE,
)
# "... says that" needs a whole sentence after it, with its subject.
_SUBJECT = re.compile(
    r"(?:i|we|it|they|this|these|those|there|you|the|a|an|my|our|mine)\b\S*(?: \w\S*){2}",
    re.IGNORECASE,
)
_VERB = re.compile(
    r"^(?:i|we|it|they|there|you)\b|\b(?:is|are|was|were|has|have|had|does|do|did|can|will|would"
    r"|comes?|came|works?|fits?|lasts?|runs?|holds?|includes?|makes?|takes?|covers?|\w{3,}ed)\b|n['’]t",
    re.IGNORECASE,
)
_ASKED = re.compile("Asked “[^”]*”,")
_NUMERAL = re.compile(r"\w [A-Z]\w+ I\b")  # As in "set in World War I".
_THEY = re.compile(r"\b(they|them|their)\b", re.IGNORECASE)


def is_by_customer(fact: Fact) -> bool:
    is_personal = fact.source == Source.UNKNOWN and FIRST_PERSON.search(fact.text)
    return fact.source in CUSTOMERS or bool(is_personal)


def speaker_of(fact: Fact, earlier: Iterable[Fact] = ()) -> str:
    """`earlier` are the other facts that the answer has already drawn on."""
    if is_by_customer(fact):
        return "Another customer" if any(map(is_by_customer, earlier)) else "One customer"
    return SPEAKERS.get(fact.source, SPEAKERS[Source.UNKNOWN])


def opening(verdict: str | None, facts: Iterable[Fact]) -> list[str]:
    """The sentence that gives the verdict, if there is one."""
    if verdict == "mixed":
        return [CUSTOMERS_DISAGREE if all(map(is_by_customer, facts)) else SOURCES_DISAGREE]
    return [f"{verdict.capitalize()}."] if verdict else []


def checked_sentence(
    checker: Checker, question: str, fact: Fact, excerpt: str, speaker: str
) -> str:
    """The excerpt in reported speech, or else quoted if that is awkward or fails the check."""
    if not _needs_its_question(question, fact, excerpt):
        draft = reported(fact, _trimmed(fact, excerpt), speaker)
        claims = claims_of(draft) if draft else []
        if draft and claims and all(checker.bears_out(fact, claim) for claim in claims):
            return draft
    return quotation(question, fact, excerpt, speaker)


def quotation(question: str, fact: Fact, excerpt: str, speaker: str) -> str:
    if _needs_its_question(question, fact, excerpt):
        speaker = f"Asked {_quoted(fact.question)}, {speaker.lower()}"
    ending = "…" if len(excerpt.split()) > LONGEST_REPORTED else "."
    return f"{speaker} says: {_quoted(_ended(excerpt, ending))}"


def asking_once(sentences: list[str]) -> list[str]:
    """Two customers' replies to one question need not both quote it."""
    asked = _ASKED.match(sentences[0])
    if not asked:
        return sentences
    return [sentences[0], *(each.replace(asked[0], ASKED_THE_SAME, 1) for each in sentences[1:])]


def _needs_its_question(question: str, fact: Fact, excerpt: str) -> bool:
    is_bare = bool(fact.question) and content_stems(excerpt).isdisjoint(content_stems(question))
    return is_bare or replies_to_another(question, fact._replace(text=excerpt))


def _trimmed(fact: Fact, excerpt: str) -> str:
    """Without its greeting, and its verdict on the question that it was a reply to."""
    text = excerpt.lstrip("-•* ")
    if filler := _FILLER.match(text):
        text = text[filler.end() :]
    return without_verdict(text) if fact.question else text


def reported(fact: Fact, text: str, speaker: str) -> str | None:
    """None if the text would read badly as reported speech."""
    name, colon, value = text.partition(": ")
    if fact.source == Source.ATTRIBUTE and colon:
        is_flag = value in ("yes", "no", "")
        return None if is_flag else _ended(f"{speaker} gives the {name} as {value}")
    is_sentence = (
        _SUBJECT.match(text) and _VERB.search(text) and not re.search(r"[.!?]\s*[a-zA-Z]|\?", text)
    )
    if not is_sentence or text.isupper() or len(text.split()) > LONGEST_REPORTED:
        return None
    if FIRST_PERSON.search(text):
        # If the text has a "they" already, the word would stand for two parties.
        if _THEY.search(text) or _NUMERAL.search(text) or not is_by_customer(fact):
            return None
        text = in_third_person(text)
    first, _, rest = text.partition(" ")
    return _ended(f"{speaker} says that {first.lower()} {rest.rstrip('!. ')}")


def _quoted(text: str) -> str:
    return "“" + re.sub("[“”]", '"', text[:1].upper() + text[1:]) + "”"


def _ended(text: str, ending: str = ".") -> str:
    text = re.sub(r" (?=[.,!?](?: |$))", "", text).rstrip(" ,;:-")
    return text if text.endswith((".", "!", "?")) else text + ending
