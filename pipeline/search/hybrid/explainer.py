"""Which of a user's purchases moved a product, and what happens to it without them."""

from collections.abc import Sequence

import numpy as np

from pipeline.search.benchmark.data import Benchmark
from pipeline.search.benchmark.ragged import Ids
from pipeline.search.explanations.statements import MOST_ENTITIES, MOST_STATEMENTS, Statement
from pipeline.search.hybrid.ranker import TASTE, Hybrid, Request, best_found
from pipeline.search.runs import Scores

RIVALS = 20
LEAST_LIFT = 0.1  # In score, where a shopper is e times as likely to choose for each 1.
INFERRED = ("same_circle", TASTE)  # These may link two products that the data does not.
DIRECT = ("same_buyers", "linked", "same_links", "same_brand")


class Influence:
    """What each of a user's purchases does for each of some products, beside their rivals.

    The rivals are the best results for no user. What they all share with a purchase moves none.
    """

    def __init__(
        self,
        hybrid: Hybrid,
        request: Request,
        signals: dict[str, Scores],
        for_anyone: Scores,
        products: Sequence[int],
    ) -> None:
        query, _, found, _, self._purchases = request
        self._lifts: dict[str, Scores] = {}  # By signal: [products].
        self._parts: dict[str, Scores] = {}  # By signal: [purchases, products].
        self._leads: dict[str, Scores] = {}  # The same, less what the rivals get.
        if not len(self._purchases) or not len(products):
            return
        rivals = best_found(for_anyone, found, self._purchases, RIVALS)
        both, count = np.concatenate([products, rivals]), max(1, len(rivals))
        for name, signal in hybrid.personal.items():
            lead = signals[name][list(products)] - signals[name][rivals].sum() / count
            self._lifts[name] = hybrid.weights[name] * lead
            own, theirs = np.hsplit(signal.parts(query, self._purchases, both), [len(products)])
            self._parts[name] = own
            self._leads[name] = np.minimum(own, own - theirs.sum(1, keepdims=True) / count)

    def statements(self, column: int) -> list[Statement]:
        """For that one of the products: the signals that most lift it, with their purchases."""
        statements = []
        for name in sorted(self._lifts, key=lambda name: -self._lifts[name][column]):
            leads = self._leads[name][:, column]
            if self._lifts[name][column] >= LEAST_LIFT and leads.max() > 0:
                best = np.argsort(-leads, kind="stable")[:MOST_ENTITIES]
                best = best[leads[best] > leads.max() / 4]  # The rest are not worth naming.
                statements.append(Statement(name, self._purchases[best].tolist()))
        return statements[:MOST_STATEMENTS]

    def is_linked(self, relation: str, purchase: int, column: int) -> bool:
        row = int(np.argmax(self._purchases == purchase))
        evidence = self._parts.keys() & _evidence_of(relation)
        return any(self._parts[name][row, column] > 0 for name in evidence)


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
        hybrid = self._hybrid
        for_anyone = hybrid.combined(request, request.common)
        influence = Influence(hybrid, request, hybrid.signals(request), for_anyone, items)
        return [influence.statements(column) for column in range(len(items))]

    def citable(self, request: Request, relation: str) -> Ids:
        return request.purchases

    def scores_without(self, request: Request, statements: list[Statement]) -> Scores:
        cited = [entity for statement in statements for entity in statement.entities]
        rest = request.purchases[~np.isin(request.purchases, cited)]
        return self.scores(request._replace(purchases=rest))

    def exists(self, relation: str, entities: Ids, user: int, item: int) -> Ids:
        signals, products = self._hybrid.personal, np.array([item])
        evidence = signals.keys() & _evidence_of(relation)
        parts = [signals[name].parts("", entities, products) for name in evidence]
        user_has = np.isin(entities, self._hybrid.shop.bought[user])
        return np.stack([user_has, np.max(parts, 0)[:, 0] > 0], 1).astype(int)


def _evidence_of(relation: str) -> Sequence[str]:
    """The signals by which the data may link two products: the stated one or, if inferred, any."""
    return DIRECT if relation in INFERRED else [relation]
