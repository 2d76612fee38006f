"""What is asked, and what comes back."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from pipeline.errors import PageqaError
from pipeline.grounding.verdicts import Verdict
from pipeline.post_sources import Source
from pipeline.systems.messages import Aspect

MAX_QUESTION_CHARS = 10_000
MAX_GIVEN_CHARS = 1_000_000
UNKNOWN_PRODUCT = "unknown product"  # Every release's message for one starts so.
Fact = str | Mapping[str, str | None]  # A text, or its `text`, `source` and `id`.


class Post(NamedTuple):
    """A review, a customer's answer, or a part of a product's listing."""

    text: str
    source: str = Source.UNKNOWN.value
    id: str | None = None
    date: str | None = None
    rating: float | None = None
    url: str | None = None
    question: str | None = None  # The one that a customer was answering.


@dataclass(frozen=True)
class Citation:
    text: str  # The snippet that the system read.
    source: str = Source.UNKNOWN.value
    # The next five are the post's, where they are known.
    id: str | None = None
    date: str | None = None
    rating: float | None = None
    url: str | None = None
    question: str | None = None
    post: str | None = None  # Its whole text.
    passages: tuple[str, ...] = ()  # The parts of that which the answer used.


def as_post(given: object, name: str = "facts") -> Post:
    if isinstance(given, str):
        return Post(given)
    if name != "facts" or not isinstance(given, Mapping) or not isinstance(given.get("text"), str):
        raise PageqaError(f"{name} must be a list of texts")
    source, id = str(given.get("source") or Source.UNKNOWN).strip().lower(), given.get("id")
    if source not in list(Source):
        raise PageqaError(f"a fact's source is one of {', '.join(Source)}, not {source!r:.60}")
    if not isinstance(id, str | int | None):
        raise PageqaError("a fact's id must be text or a whole number")
    return Post(given["text"], source, None if id is None else str(id))


@dataclass(frozen=True)
class Query:
    """`facts` and `history`, unless empty, take the place of the product's and the user's posts."""

    question: str
    asin: str | None = None
    user: str | None = None
    facts: Sequence[Fact] | None = None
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
        for name, items in {"facts": self.facts, "history": self.history}.items():
            if items is None:
                continue
            if not isinstance(items, Collection) or isinstance(items, str | Mapping):
                raise PageqaError(f"{name} must be a list of texts")
            texts = [as_post(item, name).text for item in items]
            if sum(map(len, texts)) > MAX_GIVEN_CHARS:
                raise PageqaError(f"{name}: over the limit of {MAX_GIVEN_CHARS:,} characters")
            filled = (item for item, text in zip(items, texts, strict=True) if text.strip())
            object.__setattr__(self, name, tuple(filled))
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
    citations: list[Citation] = field(default_factory=list)  # Best first.
    verdict: Verdict | None = None
    abstained: bool = False
    confidence: float | None = None
