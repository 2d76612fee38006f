"""What was concluded, in words. The history is looked at only here, so it sways no verdict."""

from collections.abc import Callable
from typing import NamedTuple

from pipeline.facts import SHOPS_OWN, Fact
from pipeline.grounding import wording
from pipeline.grounding.attributes import in_words
from pipeline.grounding.claims import ASKED_THE_SAME, DECLINED, ON_PART
from pipeline.systems.grounded.interests import Interests, Topics
from pipeline.systems.grounded.weighing import Conclusion, Finding
from pipeline.systems.messages import Question, Reply

AS_GOOD = 0.05  # The user's interests choose only among facts this near to the best.


class Part(NamedTuple):
    """One of the things that a question asks."""

    text: str
    conclusion: Conclusion
    confidence: float


def reply(
    question: Question,
    parts: list[Part],
    threshold: float,
    topics: Topics | None = None,
    shorten: Callable[[str, Finding], Finding] = lambda _, each: each,
) -> Reply:
    if not parts:
        return Reply(DECLINED, confidence=0.0, abstained=True)
    surest_first = sorted(parts, key=lambda part: -part.confidence)
    _, best, confidence = surest_first[0]
    ranking = list(dict.fromkeys(each.place for each in [best.candidates[0], *best.findings]))
    if confidence < threshold:
        return Reply(DECLINED, confidence=confidence, abstained=True, ranking=ranking)

    interests = Interests(question.text, question.history, topics)
    answered = [part for part in surest_first if part.confidence >= threshold]
    cited = {
        part.text: [shorten(part.text, each) for each in _to_cite(part.conclusion, interests)]
        for part in answered
    }
    sentences = []
    for part in parts:
        sentences += [ON_PART.format(wording.quoted(part.text))] if len(parts) > 1 else []
        sentences += _say(part, cited[part.text]) if part.text in cited else [DECLINED]
    used = [each for own in cited.values() for each in own]
    # One yes or no stands for several parts only if it is the answer to each.
    is_agreed = all(
        part.text in cited and part.conclusion.verdict == best.verdict for part in parts
    )
    excerpts: dict[int, list[str]] = {}
    for each in used:
        excerpts.setdefault(each.place, []).append(_quote(each).text.strip("…"))
    return Reply(
        " ".join(sentences),
        citations=list(excerpts),
        excerpts=excerpts,
        confidence=confidence,
        aspects=interests.aspects(),
        verdict=best.verdict if is_agreed else None,
        tally=best.tally if is_agreed else None,
        sides={
            each.place: each.side
            for part in reversed(answered)
            for each in cited[part.text]
            if each.side and part.conclusion.verdict
        },
        ranking=ranking,
        checked=True,
    )


def _to_cite(conclusion: Conclusion, interests: Interests) -> list[Finding]:
    best, shops = conclusion.candidates[0], conclusion.shops_word
    if shops:
        is_opposed = shops.side and best.side and shops.side != best.side
        return [shops, *filter(None, [best if is_opposed else conclusion.dissent])]
    equals = (each for each in conclusion.candidates if each.strength >= best.strength - AS_GOOD)
    preferred = max(equals, key=lambda each: interests.affinity(each.fact.text))
    return [preferred, *filter(None, [conclusion.dissent])]


def _say(part: Part, cited: list[Finding]) -> list[str]:
    found, facts = part.conclusion, [each.fact for each in cited]
    sentences = wording.opening(found.verdict, facts)
    if found.tally:
        posts = {post.post_key: post for each in found.findings for post in each.posts}
        read = [post for post in posts.values() if post.source not in SHOPS_OWN]
        sentences += wording.count(found.tally, found.verdict, read)
    for at, each in enumerate(cited):
        speaker = wording.speaker_of(each.fact, facts[:at])
        quote = _quote(each)
        if at and quote.question and quote.question == facts[0].question != part.text:
            quote, speaker = quote._replace(question=""), f"{ASKED_THE_SAME} {speaker}"
        sentence = wording.quotation(part.text, quote, speaker)
        sentences.append(f"But {sentence[0].lower()}{sentence[1:]}" if at else sentence)
    return sentences


def _quote(finding: Finding) -> Fact:
    post = in_words(finding.posts[0])
    return finding.fact._replace(text=wording.whole_thought(finding.fact.text, post.text))
