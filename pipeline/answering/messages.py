"""What is asked, and what comes back."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from pipeline.corpus.cleaning import clean_text
from pipeline.errors import PageqaError
from pipeline.facts import Fact, Source
from pipeline.grounding.verdicts import Verdict
from pipeline.reader.labels import Side
from pipeline.systems.messages import Aspect

MAX_QUESTION_CHARS = 10_000
MAX_GIVEN_CHARS = 1_000_000
DECLINED_BY_SHOP = "Declined: the shop does not answer this question."
# A text, or an object of its `text`, `source`, `id`, `question` and `user_id`.
GivenFact = str | Mapping[str, str | int | None]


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
    side: Side | None = None
    variant: str | None = None  # The one that the post is about, such as `350 ml`.

    @classmethod
    def of(
        cls, post: Fact, text: str, passages: tuple[str, ...], side: Side | None = None
    ) -> "Citation":
        details = post.id, post.date, post.rating, post.url, post.question or None
        return cls(text, post.source, *details, post.text, passages, side, post.variant)


def as_fact(given: object, name: str = "facts") -> Fact:
    if isinstance(given, str):
        return Fact(given)
    if name != "facts" or not isinstance(given, Mapping) or not isinstance(given.get("text"), str):
        objects = ", or of objects that have a `text`" if name == "facts" else ""
        raise PageqaError(f"{name} must be a list of texts{objects}")
    cells = {key: value for key, value in given.items() if not _is_empty_cell(value)}
    source = str(cells.get("source") or (Source.ANSWER if "question" in cells else Source.UNKNOWN))
    if source.strip().lower() not in list(Source):
        raise PageqaError(f"a fact's source is one of {', '.join(Source)}, not {source!r:.60}")
    if not isinstance(question := cells.get("question", ""), str):
        raise PageqaError("a fact's question must be text")
    id, user_id = (_as_id(cells.get(key), key) for key in ("id", "user_id"))
    return Fact(given["text"], source.strip().lower(), id, user_id, question=question)


def _as_id(value: object, name: str) -> str | None:
    if isinstance(value, float) and value.is_integer():  # pandas's, in a column with a gap.
        value = int(value)
    if not isinstance(value, str | int | None):
        raise PageqaError(f"a fact's {name} must be text or a whole number")
    return None if value is None else str(value)


def _is_empty_cell(value: object) -> bool:
    is_nan = isinstance(value, float) and math.isnan(value)
    return value is None or is_nan or (isinstance(value, str) and not value.strip())


@dataclass(frozen=True)
class Query:
    """`facts` and `history`, unless empty, take the place of the product's and the user's posts."""

    question: str
    asin: str | None = None
    user: str | None = None
    facts: Sequence[GivenFact] | None = None
    history: Sequence[str] | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.question, str) or not self.question.strip():
            raise PageqaError("the question is missing or is not text")
        if len(self.question) > MAX_QUESTION_CHARS:
            raise PageqaError(
                f"the question is over the limit of {MAX_QUESTION_CHARS:,} characters"
            )
        if not clean_text(self.question):
            raise PageqaError("the question has no text besides markup")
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
            facts = [as_fact(item, name) for item in items]
            if sum(len(fact.in_full) for fact in facts) > MAX_GIVEN_CHARS:
                raise PageqaError(f"{name}: over the limit of {MAX_GIVEN_CHARS:,} characters")
            filled = (item for item, fact in zip(items, facts, strict=True) if fact.text.strip())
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
    tally: dict[str, int] | None = None  # The people who say yes, and those who say no.
    taken_as: list[str] = field(default_factory=list)  # What "my console" was taken to mean.


@dataclass(frozen=True)
class ProductAspect:
    name: str
    positive: int  # People.
    negative: int
    citations: list[Citation]  # The side of praise is yes, and that of a complaint is no.
    estimated: bool = False  # The counts are scaled up from a sample of those who mention it.

    @property
    def counts(self) -> str:
        people = {"for": self.positive, "against": self.negative}
        about = "about " if self.estimated else ""
        return ", ".join(f"{about * bool(count)}{count} {side}" for side, count in people.items())


@dataclass(frozen=True)
class Overview:
    asin: str | None
    aspects: list[ProductAspect]  # The user's own first, and then the most discussed.
    reviews: int  # How many were read.
    personalised: bool
