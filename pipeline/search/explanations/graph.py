"""What the training data says of an entity, against which explanations are checked."""

from functools import cached_property

import numpy as np

from pipeline.search.benchmark.data import RELATIONS, Benchmark
from pipeline.search.benchmark.ragged import Ids, Ragged


class Graph:
    """Each method lists or counts entities of the kind that `relation` leads to."""

    def __init__(self, benchmark: Benchmark) -> None:
        self.benchmark = benchmark
        self._users, self._items = benchmark.purchases["train"].T
        self._counts: dict[str, tuple[Ids, Ids]] = {}

    @cached_property
    def _purchases_by_user(self) -> Ragged:
        return Ragged.grouped(
            self._users, np.arange(len(self._users)), self.benchmark.count("user")
        )

    @cached_property
    def _purchases_by_item(self) -> Ragged:
        return Ragged.grouped(
            self._items, np.arange(len(self._items)), self.benchmark.count("item")
        )

    def of_users(self, relation: str, users: Ids) -> Ids:
        """An entity comes once for each purchase that links to it, and a word for each use."""
        return self._of_purchases(relation, self._purchases_by_user.select(users).values)

    def of_item(self, relation: str, item: int) -> Ids:
        if relation == "word":
            return self._of_purchases(relation, self._purchases_by_item[item])
        if relation == "item":
            return np.array([item])
        return self.benchmark.links[relation][item]

    def exists(self, relation: str, entities: Ids, user: int, item: int) -> Ids:
        """[entities, 2]: 1 where the entity is linked to the user, and where it is to the item."""
        user_has = (entities[:, None] == self.of_users(relation, np.array([user]))).any(1)
        item_has = (entities[:, None] == self.of_item(relation, item)).any(1)
        return np.stack([user_has, item_has], 1).astype(int)

    def buyers(self, item: int) -> Ids:
        return self._users[self._purchases_by_item[item]]

    def frequencies(self, relation: str) -> tuple[Ids, Ids]:
        """n and m: each entity's occurrences in users' histories, and the items linked to it."""
        if relation not in self._counts:
            size = self.benchmark.count(RELATIONS[relation])
            in_histories, items = np.zeros(size, int), np.zeros(size, int)
            for item, sales in enumerate(self.benchmark.sales):
                entities, uses = np.unique(self.of_item(relation, item), return_counts=True)
                in_histories[entities] += uses if relation == "word" else sales
                items[entities] += 1
            self._counts[relation] = in_histories, items
        return self._counts[relation]

    def _of_purchases(self, relation: str, purchases: Ids) -> Ids:
        if relation == "word":
            return self.benchmark.words["review"].select(purchases).values
        items = self._items[purchases]
        return items if relation == "item" else self.benchmark.links[relation].select(items).values
