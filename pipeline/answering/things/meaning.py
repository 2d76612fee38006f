"""What a user has, and what their question was taken to mean."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress

from pipeline.answering.things.names import could_be, is_same
from pipeline.facts import Fact
from pipeline.systems.messages import Question


@dataclass(frozen=True)
class Belongings:
    posts: Sequence[Fact]  # The user's, oldest first.
    titles: Sequence[str]  # Of what they ordered or reviewed.


@dataclass(frozen=True)
class Reference:
    """A "my" or a "mine" in a question."""

    question: str
    start: int
    end: int
    kind: str  # The words that follow, such as "console". Empty for "mine".

    def asked_of(self, name: str) -> str:
        before = self.question[: self.end] if self.kind else f"{self.question[: self.start]}my "
        return before + name + self.question[self.end + len(self.kind) :]


@dataclass(frozen=True)
class Thing:
    name: str
    question: str  # With the thing named in it, as the product's posts spell it.


@dataclass(frozen=True)
class Meaning:
    kind: str  # Such as "console". Empty for "mine".
    things: list[Thing]
    are_owned: bool  # If not, they are those that the product's posts speak of.
    names_in: Callable[[str], list[str]]  # Of things of this kind.

    def about(self, thing: Thing, question: Question) -> Question:
        """With the facts that name it, or else its family, or else no other thing."""
        for fits in (is_same, could_be):
            naming = _keeping(question, partial(self._names, thing, fits))
            if naming.product_facts:
                return naming
        return _keeping(question, lambda fact: not self.names_in(fact))

    def _names(self, thing: Thing, fits: Callable[[str, str], bool], fact: str) -> bool:
        return any(fits(name, thing.name) for name in self.names_in(fact))


def _keeping(question: Question, is_kept: Callable[[str], bool]) -> Question:
    kept = list(map(is_kept, question.facts))
    facts, posts = compress(question.product_facts, kept), compress(question.posts, kept)
    return replace(question, product_facts=list(facts), posts=list(posts))
