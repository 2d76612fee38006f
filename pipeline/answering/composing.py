"""Answers that no system words: the shop's own, and several as one."""

from collections.abc import Sequence
from dataclasses import replace

from pipeline.answering.messages import DECLINED_BY_SHOP, Answer, Citation, Query
from pipeline.answering.things.meaning import Meaning
from pipeline.grounding import wording
from pipeline.grounding.claims import DECLINED, ON_PART
from pipeline.grounding.verdicts import opening_verdict
from pipeline.store.reading import FaqEntry

NOT_ANSWERED_HERE = "The shop does not answer this question here."


def from_citations(query: Query, text: str, citations: list[Citation]) -> Answer:
    """With none, it declines."""
    return Answer(
        question=query.question,
        answer=text or DECLINED,
        asin=query.asin,
        user=query.user,
        facts=[each.text for each in citations],
        history=[],
        aspects=[],
        personalised=False,
        supported=bool(citations),
        notes=[],
        citations=citations,
        abstained=not citations,
    )


def from_shop(query: Query, entry: FaqEntry) -> Answer:
    if entry.declines:
        declined = from_citations(query, entry.answer or NOT_ANSWERED_HERE, [])
        return replace(declined, notes=[DECLINED_BY_SHOP])
    fact, verdict = entry.fact, opening_verdict(entry.answer)
    text = wording.quotation(query.question, fact, wording.speaker_of(fact))
    answer = from_citations(query, text, [Citation.of(fact, fact.text, (fact.text,), verdict)])
    return replace(answer, verdict=verdict)


def of_parts(parts: Sequence[str], answers: Sequence[Answer]) -> Answer:
    """Each is to a part of the question. One that has parts of its own has named them."""
    opening = ON_PART.partition("{")[0]
    texts = [
        each.answer
        if each.answer.startswith(opening)
        else f"{ON_PART.format(wording.quoted(part))} {each.answer}"
        for part, each in zip(parts, answers, strict=True)
    ]
    return _joined(answers, texts)


def for_things(meaning: Meaning, answers: Sequence[Answer]) -> Answer:
    """Each is for one of the things. The whole has a verdict only if all are the user's."""
    texts: dict[str, str] = {}
    for thing, each in zip(meaning.things, answers, strict=True):
        if thing.is_owned:
            texts[thing.name] = _for(f"your {thing.name}", each)
        elif not each.abstained:  # One post may name two of them.
            texts.setdefault(each.answer, _for(f"the {thing.name}", each))
    said = list(texts.values()) or [DECLINED]
    if not any(thing.is_owned for thing in meaning.things):
        said.append(f"Which {meaning.kind or 'one'} do you have? Name it in your question.")
    whole = _joined(answers, said)
    if meaning.taken_as:
        notes = [note for note in whole.notes if not note.startswith("Not personalised")]
        whole = replace(whole, taken_as=meaning.taken_as, personalised=True, notes=notes)
    return whole if meaning.is_settled else replace(whole, verdict=None, tally=None)


def _for(thing: str, answer: Answer) -> str:
    return f"For {thing}: {answer.answer[:1].lower()}{answer.answer[1:]}"


def _joined(answers: Sequence[Answer], texts: list[str]) -> Answer:
    """One yes or no stands for several answers only if it is the verdict of each."""
    first, answered = answers[0], [each for each in answers if not each.abstained]
    sure = [each.confidence for each in answers if each.confidence is not None]
    return replace(
        next((each for each in answers if each.personalised), first),
        answer=" ".join(texts),
        facts=list(dict.fromkeys(fact for each in answers for fact in each.facts)),
        supported=bool(answered) and all(each.supported for each in answered),
        notes=list(dict.fromkeys(note for each in answers for note in each.notes)),
        citations=list(dict.fromkeys(cited for each in answers for cited in each.citations)),
        verdict=first.verdict if all(each.verdict == first.verdict for each in answers) else None,
        abstained=not answered,
        confidence=max(sure, default=None),
        taken_as=[name for each in answers for name in each.taken_as],
        tally=first.tally if len(answers) == 1 else None,
    )
