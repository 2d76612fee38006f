"""What a search returns."""

from dataclasses import dataclass

# The relations of reasons that hold for any user. `hybrid`'s say where the query's words are.
IMPERSONAL = ("popularity", "in_title", "in_brand", "in_category", "in_description", "in_review")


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
        return self.relation not in IMPERSONAL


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
