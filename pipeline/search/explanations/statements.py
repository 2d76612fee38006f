"""One reason for a ranking, and its wording."""

from functools import cached_property
from typing import NamedTuple

from pipeline.search.benchmark.data import RELATIONS, Benchmark

MOST_STATEMENTS = MOST_ENTITIES = 3
LONGEST_NAME = 60
POPULARITY = "popularity"  # In place of a relation: the query alone.

# DREM's paths need not exist in the data, so these say only what the model does.
PATHS = {
    "word": "The model links your reviews and this product's through {names}.",
    "brand": "The model links you and this product to brands like {names}.",
    "category": "The model links you and this product to categories like {names}.",
    "also_bought": "The model links you and this product to what buyers also bought: {names}.",
    "also_viewed": "The model links you and this product to what shoppers also viewed: {names}.",
    "bought_together": "The model links you and this product to what is bought together: {names}.",
}
SHARES = {
    POPULARITY: "{share} comes from popularity for “{query}”.",
    "item": "{share} comes from your earlier purchases, like {names}.",
    "brand": "{share} comes from the brands of your purchases, like {names}.",
    "category": "{share} comes from the categories of your purchases, like {names}.",
    "also_bought": "{share} comes from what buyers of your purchases also bought, like {names}.",
    "also_viewed": "{share} comes from what viewers of your purchases also viewed, like {names}.",
    "bought_together": "{share} comes from what is bought with your purchases, like {names}.",
}


class Statement(NamedTuple):
    relation: str
    entities: list[int]
    share: float | None = None  # Of DREM-HGN's attention.
    confidences: list[float] | None = None  # DREM's S(e).


class Wording:
    def __init__(self, benchmark: Benchmark) -> None:
        self._benchmark = benchmark

    @cached_property
    def _items(self) -> dict[str, int]:
        return {asin: item for item, asin in enumerate(self._benchmark.names["item"])}

    def brand(self, item: int) -> str | None:
        brands = self._benchmark.links["brand"][item]
        return self._benchmark.names["brand"][brands[0]] if len(brands) else None

    def name(self, relation: str, entity: int) -> str:
        kind, names = RELATIONS[relation], self._benchmark.names
        if kind == "word":
            return self._benchmark.vocabulary.spellings[entity]
        name = names[kind][entity]
        if kind not in ("item", "related") or name not in self._items:
            return name
        item = self._items[name]
        return product_name(name, names["title"][item], self.brand(item))

    def sentence(self, statement: Statement, query: str) -> str:
        relation = statement.relation
        names = listed([quoted(self.name(relation, entity)) for entity in statement.entities])
        if statement.share is None:
            return PATHS[relation].format(names=names)
        return SHARES[relation].format(share=_percent(statement.share), names=names, query=query)


def product_name(asin: str, title: str | None, brand: str | None) -> str:
    """Many products have no title."""
    return title or (f"{asin} ({brand})" if brand else asin)


def quoted(name: str) -> str:
    if len(name) > LONGEST_NAME:
        name = name[: LONGEST_NAME - 1] + "…"
    return f"“{name}”"


def listed(names: list[str]) -> str:
    if len(names) < 2:
        return "".join(names)
    return f"{', '.join(names[:-1])} and {names[-1]}"


def _percent(share: float) -> str:
    """With decimals only near 0% and 100%, where rounding would mislead."""
    if 0.01 <= share <= 0.99:
        return f"{share:.0%}"
    return f"{share:.2%}".replace(".00", "")
