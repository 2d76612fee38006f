"""What is asked, and what comes back."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from pipeline.errors import PageqaError
from pipeline.systems.messages import Aspect

MAX_QUESTION_CHARS = 10_000
MAX_GIVEN_CHARS = 1_000_000


@dataclass(frozen=True)
class Query:
    """`facts` and `history`, unless empty, take the place of the product's and the user's posts."""

    question: str
    asin: str | None = None
    user: str | None = None
    facts: Sequence[str] | None = None
    history: Sequence[str] | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.question, str) or not self.question.strip():
            raise PageqaError("the question is missing or is not text")
        if len(self.question) > MAX_QUESTION_CHARS:
            raise PageqaError(
                f"the question is over the limit of {MAX_QUESTION_CHARS:,} characters"
            )
        if isinstance(self.user, float) and math.isnan(self.user):  # pandas's empty cell.
            object.__setattr__(self, "user", None)
        for name, id in {"asin": self.asin, "user": self.user}.items():
            if id is not None and not (isinstance(id, str) and id.strip().isprintable()):
                raise PageqaError(f"{name} {id!r:.60} is not an id, written as text")
        for name, texts in {"facts": self.facts, "history": self.history}.items():
            if texts is None:
                continue
            listed = isinstance(texts, Collection) and not isinstance(texts, str | Mapping)
            if not listed or not all(isinstance(text, str) for text in texts):
                raise PageqaError(f"{name} must be a list of texts")
            if sum(map(len, texts)) > MAX_GIVEN_CHARS:
                raise PageqaError(f"{name}: over the limit of {MAX_GIVEN_CHARS:,} characters")
            object.__setattr__(self, name, tuple(filter(str.strip, texts)))
        if self.asin is None and self.facts is None:
            raise PageqaError("give the product's asin, or facts about it")


@dataclass(frozen=True)
class Answer:
    question: str
    answer: str
    asin: str | None
    user: str | None
    facts: list[str]
    history: list[str]
    aspects: list[Aspect]
    personalised: bool
    supported: bool
    notes: list[str]
