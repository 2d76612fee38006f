"""What a search returns."""

from dataclasses import dataclass

ALL_BOUGHT = "This user has already bought every product that matches."
# The relations of reasons that hold for any user. `in_title` and the like are `hybrid`'s.
IMPERSONAL = ("popularity", "in_")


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
