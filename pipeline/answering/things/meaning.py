"""What a user has, and what their question was taken to mean."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress

from pipeline.answering.things.names import is_same
from pipeline.facts import Fact
from pipeline.systems.messages import Question


@dataclass(frozen=True)
class Belongings:
    posts: Sequence[Fact]  # The user's, oldest first.
    titles: Mapping[str, str]  # Of what they ordered or reviewed, by product.


@dataclass(frozen=True)
class Reference:
    """A "my" or a "mine" in a question."""

    question: str
    start: int
    end: int
    kind: str  # The words that follow, such as "console". Empty for "mine".

    def asked_of(self, name: str) -> str:
        return f"{self.question[: self.start]}my {name}{self.question[self.end + len(self.kind) :]}"


@dataclass(frozen=True)
class Thing:
    name: str
    question: str  # With the thing named in it, as the product's posts spell it.
    is_owned: bool  # If not, the product's posts speak of it.


@dataclass(frozen=True)
class Meaning:
    kind: str  # Such as "console". Empty for "mine".
    things: list[Thing]
    taken_as: list[str]  # Those of them that the user's orders or words pointed to.
    is_settled: bool  # They are all that the user has, and no others.
    names_in: Callable[[str], list[str]]  # Of things of this kind.

    def about(self, thing: Thing, question: Question) -> Question:
        """With the facts that name it, or else those that name no other thing."""
        named = list(map(self.names_in, question.facts))
        kept = [any(is_same(name, thing.name) for name in names) for names in named]
        kept = kept if any(kept) else [not names for names in named]
        facts, posts = compress(question.product_facts, kept), compress(question.posts, kept)
        return replace(question, product_facts=list(facts), posts=list(posts))
