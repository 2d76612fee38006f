"""What an answer asserts, without its verdict and the words that only name a source."""

import re

from pipeline.grounding.verdicts import without_verdict
from pipeline.text.sentences import sentences_of

CUSTOMERS_DISAGREE, SOURCES_DISAGREE = "Customers disagree.", "The sources disagree."
ON_PART, DECLINED = "You ask {}:", "No answer was found."
ASKED_THE_SAME, ON_VARIANT = "asked the same,", "of the variant {},"
# The sentences that give a verdict or a count, or that open a part of a double question.
_FRAME = re.compile(
    rf"(?:^|{ON_PART.format('“[^”]*”')} )(?:Yes\.|No\.|{CUSTOMERS_DISAGREE}|{SOURCES_DISAGREE}"
    rf"|{DECLINED})?(?: In the \d+ posts read, [\w ]+\.)?"
)
_SPEAKER = (
    r"(?:there is )?(?:a|one|another|some|several) (?:customer|reviewer|buyer|user|review|source)s?"
    r"|the (?:product )?(?:description|listing|title|page|feature list|manufacturer|seller|shop)"
)
_SAYS = r"(?:also )?(?:says?|said|saying|writes?|wrote|adds?|states?|mentions?|reports?|gives?)"
_ATTRIBUTION = re.compile(
    rf"(?:\bbut )?(?:{ON_VARIANT.format('“[^”]*”')} )?"
    rf"(?:asked “[^”]*”, |{ASKED_THE_SAME} )?"
    rf"\b(?:{_SPEAKER}) {_SAYS}\b(?: that\b)?[:,]?"
    rf"|according to (?:{_SPEAKER}),?",
    re.IGNORECASE,
)


def claims_of(answer: str) -> list[str]:
    """One for each sentence. A question asserts nothing."""
    text = without_verdict(_FRAME.sub("", answer))
    text = re.sub("[“”]", "", _ATTRIBUTION.sub(" ", text))
    sentences = (" ".join(sentence.split()) for sentence in sentences_of(text))
    return [each for each in sentences if any(map(str.isalnum, each)) and not each.endswith("?")]
