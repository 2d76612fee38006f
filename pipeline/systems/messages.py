"""What a system is given, and what it gives back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from pipeline.errors import PageqaError


@dataclass(frozen=True)
class Question:
    text: str
    facts: list[str]  # Snippets about the product, best first. There may be none.
    history: list[str]  # Snippets that the user wrote, likewise.
    # The same three as lines of the pipeline's tokens: in lower case, and joined by spaces.
    tokens: str
    facts_tokens: list[str]
    history_tokens: list[str]


class Reference(NamedTuple):
    """The answer that a person wrote."""

    text: str
    tokens: str


class Example(NamedTuple):
    question: Question
    answer: Reference

    @classmethod
    def of_row(cls, row: Mapping[str, Any]) -> "Example":
        """From a row of examples.parquet."""
        question = Question(
            row["question"],
            row["facts"],
            row["history"],
            row["question_tokens"],
            row["facts_tokens"],
            row["history_tokens"],
        )
        return cls(question, Reference(row["answer"], row["answer_tokens"]))


@dataclass(frozen=True)
class Aspect:
    topic: int  # Its number in the table of topics.
    share: float
    words: list[str]


@dataclass(frozen=True)
class Reply:
    text: str
    citations: Sequence[int] = ()  # Places in the question's `facts`, best first.
    confidence: float | None = None  # From 0 to 1.
    aspects: Sequence[Aspect] = ()  # What the user cares about, from a system that has topics.
    # Only for the test set's report and tables:
    pieces: Sequence[str] = ()  # The text's tokens, with their spaces.
    sources: Sequence[str] = ()  # Where each piece came from.
    reference_nll: float | None = None


def check_replies(system: str, questions: Sequence[Question], replies: Sequence[Reply]) -> None:
    """Catch a slip in a new system here, and not as a wrong figure in a table."""
    if len(replies) != len(questions):
        raise PageqaError(f"{system} gave {len(replies)} replies to {len(questions)} questions")
    for question, reply in zip(questions, replies, strict=True):
        if not isinstance(reply, Reply) or not isinstance(reply.text, str):
            raise PageqaError(f"{system} must return a Reply that holds text, not {reply!r:.60}")
        if not all(place in range(len(question.facts)) for place in reply.citations):
            raise PageqaError(f"{system} cites {reply.citations} of {len(question.facts)} facts")
        if reply.confidence is not None and not 0 <= reply.confidence <= 1:
            raise PageqaError(f"{system} has a confidence of {reply.confidence}, not from 0 to 1")
