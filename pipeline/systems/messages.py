"""What a system is given, and what it gives back."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, NamedTuple

from pipeline.dataset.labels import Judgement, judgements_of
from pipeline.errors import PageqaError
from pipeline.facts import Fact, facts_of
from pipeline.reader.labels import Side


@dataclass(frozen=True)
class Question:
    text: str
    product_facts: Sequence[Fact] = ()  # Snippets about the product, best first.
    history_facts: Sequence[Fact] = ()  # Snippets that the user wrote, likewise.
    _: KW_ONLY
    asin: str | None = None
    title: str | None = None  # The product's.
    user_id: str | None = None
    tokens: str = ""  # Of the text: in lower case, and joined by spaces.
    topic_tokens: Sequence[str] = ()  # The rest of the history, with `retrieve.topic_snippets`.
    # For each fact, the whole post that it was cut from, and any other with the very same words.
    # The pipeline's examples have none.
    posts: Sequence[Sequence[Fact]] = ()
    arrivals: Mapping[Fact, int] = field(default_factory=dict)  # The order in which those came.

    @property
    def facts(self) -> list[str]:
        return [fact.in_full for fact in self.product_facts]

    @property
    def history(self) -> list[str]:
        return [fact.text for fact in self.history_facts]


class Reference(NamedTuple):
    """The answer that a person wrote."""

    text: str
    tokens: str


class Example(NamedTuple):
    question: Question
    answer: Reference
    judgements: Sequence[Judgement] = ()  # One for each fact, if the data is labelled.

    @classmethod
    def of_row(cls, row: Mapping[str, Any]) -> "Example":
        """From a row of examples.parquet."""
        question = Question(
            row["question"],
            facts_of(row),
            facts_of(row, "history"),
            asin=row["asin"],
            title=row["title"],
            user_id=row["user_id"],
            tokens=row["question_tokens"],
            topic_tokens=row["topic_tokens"],
        )
        return cls(question, Reference(row["answer"], row["answer_tokens"]), judgements_of(row))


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
    _: KW_ONLY
    verdict: str | None = None  # yes, no or mixed. Without one, the text's first word counts.
    yes_chance: float | None = None  # For a yes/no question: from 0 to 1.
    tally: dict[str, int] | None = None  # The people who say yes, and those who say no.
    sides: Mapping[int, Side] = field(default_factory=dict)  # Of cited facts, by place.
    abstained: bool = False
    ranking: Sequence[int] = ()  # Places of the facts, best first, even if it cites none.
    # By place, the parts of a cited fact's post that it used, if not just the fact.
    excerpts: Mapping[int, Sequence[str]] = field(default_factory=dict)
    warning: str = ""  # Why the system should not be trusted, such as "undertrained, as…".
    checked: bool = False  # The system has itself checked each claim against what it cites.


def check_replies(system: str, questions: Sequence[Question], replies: Sequence[Reply]) -> None:
    """Catch a slip in a new system here, and not as a wrong figure in a table."""
    if len(replies) != len(questions):
        raise PageqaError(f"{system} gave {len(replies)} replies to {len(questions)} questions")
    for question, reply in zip(questions, replies, strict=True):
        if not isinstance(reply, Reply) or not isinstance(reply.text, str):
            raise PageqaError(f"{system} must return a Reply that holds text, not {reply!r:.60}")
        if not all(place in range(len(question.facts)) for place in reply.citations):
            raise PageqaError(f"{system} cites {reply.citations} of {len(question.facts)} facts")
        if not all(place in range(len(question.facts)) for place in reply.ranking):
            raise PageqaError(f"{system} ranks {reply.ranking} of {len(question.facts)} facts")
        if reply.verdict not in (None, "yes", "no", "mixed"):
            raise PageqaError(
                f"{system} has the verdict {reply.verdict!r:.30}, not yes, no or mixed"
            )
        for name, value in [("confidence", reply.confidence), ("yes_chance", reply.yes_chance)]:
            if value is not None and not 0 <= value <= 1:
                raise PageqaError(f"{system} has a {name} of {value}, not from 0 to 1")
