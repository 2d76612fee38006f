"""Which of a user's purchases moved a product, and what happens to it without them."""

from collections.abc import Sequence

import numpy as np

from pipeline.search.benchmark.data import Benchmark
from pipeline.search.benchmark.ragged import Ids
from pipeline.search.explanations.statements import MOST_ENTITIES, MOST_STATEMENTS, Statement
from pipeline.search.hybrid.ranker import Hybrid, Request
from pipeline.search.runs import Scores, best_items

RIVALS = 20
LEAST_LIFT = 0.1  # In score, where 1 is about the worth of e times the sales.
INFERRED = ("same_circle", "drem_hgn")  # These may link two products that the data does not.


def personal_statements(
    hybrid: Hybrid, request: Request, signals: dict[str, Scores], products: Sequence[int]
) -> list[list[Statement]]:
    """For each product, the signals that most lift it over its rivals, with their purchases.

    Its rivals are the best results for no user. What they all share with a purchase moves none.
    """
    query, match, common, purchases = request
    if not len(purchases) or not len(products):
        return [[] for _ in products]
    rivals = best_items(hybrid.combined(request, common), purchases, RIVALS)
    rivals = rivals[match.found[rivals]]
    shown = np.array(products)
    lifts: list[list[tuple[float, Statement]]] = [[] for _ in products]
    for name, signal in hybrid.personal.items():
        usual = signals[name][rivals].mean() if len(rivals) else 0
        lift = hybrid.weights[name] * (signals[name][shown] - usual)
        if lift.max() < LEAST_LIFT:
            continue
        parts = signal.parts(query, purchases, np.concatenate([shown, rivals]))
        own, theirs = np.split(parts, [len(shown)], axis=1)
        leads = np.minimum(own, own - theirs.sum(1, keepdims=True) / max(1, len(rivals)))
        for column in np.flatnonzero(lift >= LEAST_LIFT):
            best = np.argsort(-leads[:, column], kind="stable")[:MOST_ENTITIES]
            # A purchase that adds far less than the first is not worth naming.
            cited = purchases[best[leads[best, column] > max(0, leads[best[0], column] / 4)]]
            if len(cited):
                lifts[column].append((lift[column], Statement(name, cited.tolist())))
    ordered = (sorted(each, key=lambda pair: -pair[0])[:MOST_STATEMENTS] for each in lifts)
    return [[statement for _, statement in each] for each in ordered]


def are_linked(hybrid: Hybrid, relation: str, purchases: Ids, product: int) -> Ids:
    """1 where the data links the purchase to the product: as stated, or at all if inferred."""
    stated = [name for name in hybrid.personal if name not in INFERRED and name != "same_category"]
    parts = [
        hybrid.personal[name].parts("", purchases, np.array([product]))[:, 0]
        for name in (stated if relation in INFERRED else [relation])
    ]
    return (np.max(parts, 0) > 0).astype(int)


class Purchases:
    """`hybrid` on its benchmark, as `measure_fidelity` needs it."""

    def __init__(self, hybrid: Hybrid, benchmark: Benchmark) -> None:
        self._hybrid = hybrid
        self._queries, self._items = benchmark.names["query"], benchmark.count("item")

    def ask(self, user: int, query: int) -> Request:
        return self._hybrid.request(self._queries[query], user)

    def scores(self, request: Request) -> Scores:
        return self._hybrid.scores(request)[: self._items]

    def explain(self, request: Request, items: Sequence[int]) -> list[list[Statement]]:
        return personal_statements(self._hybrid, request, self._hybrid.signals(request), items)

    def citable(self, request: Request, relation: str) -> Ids:
        return request.purchases

    def scores_without(self, request: Request, statements: list[Statement]) -> Scores:
        cited = [entity for statement in statements for entity in statement.entities]
        rest = request.purchases[~np.isin(request.purchases, cited)]
        return self.scores(request._replace(purchases=rest))

    def exists(self, relation: str, entities: Ids, user: int, item: int) -> Ids:
        user_has = np.isin(entities, self._hybrid.shop.bought[user])
        return np.stack([user_has, are_linked(self._hybrid, relation, entities, item)], 1)
