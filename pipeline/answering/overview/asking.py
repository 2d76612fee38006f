"""The questions that ask for an overview, and an overview as their answer."""

import re
from typing import Literal

from pipeline.answering.messages import Citation, Overview, ProductAspect
from pipeline.grounding.wording import quoted
from pipeline.reader.labels import Side
from pipeline.text.sentence_encoder import SentenceEncoder

Wanted = Literal["both", "praise", "complaints"]
LEAST_LIKENESS = 0.72
ASPECTS_A_SIDE = 3
# A question is taken as the nearest of these. Those under None are near misses.
EXAMPLES: dict[Wanted | None, str] = {
    "both": """What are the pros and cons? | pros and cons | What do customers say about it?
        | What do people think of it? | Can you summarise the reviews? | Give me an overview
        | What are its strengths and weaknesses? | What is good and bad about it?
        | What do the reviews say? | What do buyers like and dislike? | What's the general opinion?
        | What are the advantages and disadvantages? | What should I know before buying?
        | What do reviewers think? | What are people saying? | Give me a summary | What's the
        feedback like? | How are the reviews? | What is the consensus?""",
    "praise": """What are the pros? | What do people like about it? | What are its strengths?
        | What is the best thing about it? | What do reviewers praise? | What's good about it?
        | What do customers love most? | What are the advantages? | What are the positives?
        | What's the best part of it? | What do owners like most? | Why do people love it?""",
    "complaints": """What are the common complaints? | What are the cons? | Any downsides?
        | What do people dislike about it? | What are the most common problems? | Any complaints?
        | What is the worst thing about it? | What are its weaknesses? | What's bad about it?
        | What do people complain about? | Are there any known issues? | What are the negatives?
        | Why does it have bad reviews? | What are the drawbacks? | What's wrong with it?
        | What do owners dislike? | What are the biggest problems with it? | What's the catch?
        | What don't customers like? | What problems do people have? | Why do people return it?""",
    None: """Is it good? | Is it worth it? | Is it fun? | Would you recommend it? | What is it?
        | What is it for? | What is it about? | What is included? | What are the dimensions?
        | What are the requirements? | What is the difference? | How does it work? | Does it break?
        | What do people say about the battery? | What do customers think of the story?
        | Are there any problems with the sound? | Any complaints about the size?
        | Any issues with lag? | What are the advantages over the older model? | What is the rating?
        | What is the best setting? | Is it the pro version? | Do people have problems with it
        breaking? | What are the features? | What do the reviews say about shipping?
        | What are the pros and cons of the battery? | What are the downsides of the screen?
        | Do people like it? | Is it any good? | How is the quality?""",
}
_LABELLED = [
    (wanted, " ".join(example.split()))
    for wanted, examples in EXAMPLES.items()
    for example in examples.split("|")
]
_THIS_PRODUCT = re.compile(r"\b(?:this|these)(?: \w+)?(?=\W*$)", re.IGNORECASE)
_HEADINGS: dict[Side, str] = {"yes": "What they praise:", "no": "What they complain of:"}


def overview_wanted(question: str, encoder: SentenceEncoder) -> Wanted | None:
    vectors = encoder.vectors(
        [_THIS_PRODUCT.sub("it", question), *(example for _, example in _LABELLED)]
    )
    likeness = vectors[1:] @ vectors[0]
    # Of equals, the last, so that a tie is no overview.
    best, at = max((each, at) for at, each in enumerate(likeness))
    return _LABELLED[at][0] if best >= LEAST_LIKENESS else None


def in_words(overview: Overview, wanted: Wanted) -> tuple[str, list[Citation]]:
    """The first aspects on each wanted side, with a quote each. Empty if there are none."""
    sentences, citations = [], []
    for side, heading in _HEADINGS.items():
        if wanted == ("complaints" if side == "yes" else "praise"):
            continue
        held = [each for each in overview.aspects if _lead(each, side) >= (side == "yes")]
        if wanted != "both":  # A complaint of a minority is still a complaint.
            others = (each for each in overview.aspects if each not in held)
            held += sorted(others, key=lambda each: -_people(each, side))
        cited = [(each, _quote(each, side)) for each in held if _quote(each, side)]
        sentences += [heading] if cited else []
        for aspect, (citation, *_) in cited[:ASPECTS_A_SIDE]:
            ending = "" if citation.text.endswith((".", "!", "…")) else "."
            sentences.append(f"{aspect.name[0].upper()}{aspect.name[1:]} ({aspect.counts}):")
            sentences.append(quoted(citation.text) + ending)
            citations.append(citation)
    reviews = f"{overview.reviews} review{'s' * (overview.reviews != 1)}"
    return " ".join([f"From {reviews}.", *sentences]) if sentences else "", citations


def _people(aspect: ProductAspect, side: Side) -> int:
    return aspect.positive if side == "yes" else aspect.negative


def _lead(aspect: ProductAspect, side: Side) -> int:
    return 2 * _people(aspect, side) - aspect.positive - aspect.negative


def _quote(aspect: ProductAspect, side: Side) -> list[Citation]:
    return [each for each in aspect.citations if each.side == side]
