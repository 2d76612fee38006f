"""What may be asked of a search, and what it returns."""

from dataclasses import dataclass

from pipeline.errors import PageqaError

ALL_BOUGHT = "This user has already bought every product that matches."
# The relations of reasons that hold for any user. `in_title` and the like are `hybrid`'s.
IMPERSONAL = ("popularity", "in_")
DEPTH = 100  # Of a ranking.
MAX_QUERY_CHARS = 1000


@dataclass(frozen=True)
class Entity:
    name: str
    user_has: bool  # Whether the training data links it to the user,
    item_has: bool  # and to the product.


@dataclass(frozen=True)
class Reason:
    text: str
    relation: str
    share: float | None
    entities: list[Entity]

    @property
    def is_personal(self) -> bool:
        """Whether it tells anything of the user's history."""
        return not self.relation.startswith(IMPERSONAL)


@dataclass(frozen=True)
class Product:
    rank: int
    asin: str
    title: str | None
    brand: str | None
    score: float
    reasons: list[Reason]


@dataclass(frozen=True)
class Results:
    query: str
    user: str | None
    personalised: bool
    notes: list[str]
    products: list[Product]


def require_searchable(query: object, user: object, top: object) -> None:
    if type(top) is not int or not 1 <= top <= DEPTH:
        raise PageqaError(f"top must be a whole number from 1 to {DEPTH}")
    if not isinstance(query, str) or not isinstance(user, str | None):
        raise PageqaError("the query and the user must be text")
    if len(query) > MAX_QUERY_CHARS:
        raise PageqaError(f"the query is over the limit of {MAX_QUERY_CHARS:,} characters")


def not_personalised(user: str) -> str:
    return f"No purchase by {user!r:.60} is known, so this is not personalised."
