"""A fact, taken apart into what it says, who says it, and what it was said in reply to."""

from typing import NamedTuple

from pipeline.grounding.attributes import attribute_in_words
from pipeline.grounding.words import sentences_of
from pipeline.post_sources import Source

_ASKED_AFTER = " Question: "  # As ePQA joins an answer to its question.


def answer_as_fact(answer: str, asked: str) -> str:
    return f"{answer}{_ASKED_AFTER}{asked}"


class Passage(NamedTuple):
    text: str
    source: str
    asked: str = ""  # The question that a customer was answering.

    @classmethod
    def of_fact(cls, fact: str, source: str) -> "Passage":
        """Where the source was not given, the text's own form may show it."""
        if attribute := attribute_in_words(fact):
            return cls(": ".join(attribute), Source.ATTRIBUTE)
        if source in (Source.ANSWER, Source.UNKNOWN):
            answer, _, asked = fact.partition(_ASKED_AFTER)
            if asked and answer:
                return cls(answer.strip(), Source.ANSWER, asked.strip())
        if source == Source.ANSWER:
            asked, mark, answer = fact.partition("? ")
            if answer:
                return cls(answer, source, asked + mark.strip())
        return cls(fact, source)

    @property
    def in_full(self) -> str:
        return f"{self.asked} {self.text}".strip()

    @property
    def statements(self) -> list[str]:
        """Its sentences, less its questions."""
        return [each for each in sentences_of(self.text) if not each.endswith("?")]
