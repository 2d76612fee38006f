"""Whether explanations are true of the data, and whether they are true of the model."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import Protocol, TypeVar

import numpy as np

from pipeline.search.benchmark.data import Benchmark
from pipeline.search.benchmark.ragged import Ids
from pipeline.search.explanations.statements import POPULARITY, Statement
from pipeline.search.runs import Scores, best_items, rank_of

MOST_TOPICS = 1000
SEED = 0
Request = TypeVar("Request")


class Explained(Protocol[Request]):
    """A system that gives reasons."""

    def ask(self, user: int, query: int) -> Request: ...

    def scores(self, request: Request) -> Scores: ...

    def explain(self, request: Request, items: Sequence[int]) -> list[list[Statement]]:
        """A list of statements for each item."""

    def citable(self, request: Request, relation: str) -> Ids:
        """The entities that a statement chooses from."""

    def scores_without(self, request: Request, statements: list[Statement]) -> Scores:
        """Every item's score, with the cited entities removed from the user."""

    def exists(self, relation: str, entities: Ids, user: int, item: int) -> Ids:
        """[entities, 2]: 1 where the data links the entity to the user, and to the item."""


def measure_fidelity(explainer: Explained[Request], benchmark: Benchmark) -> dict[str, float]:
    """Mean figures for the explanation of each test topic's first result.

    A figure named `random_...` is a control: it uses as many entities, drawn at random from those
    that the statement could have cited.
    """
    rng = np.random.default_rng(SEED)
    users, queries, _ = benchmark.topics("test")
    samples: dict[str, list[float]] = defaultdict(list)
    for topic in rng.permutation(len(users))[:MOST_TOPICS]:
        user, hidden = users[topic], benchmark.owned[users[topic]]
        request = explainer.ask(user, queries[topic])
        item = int(best_items(explainer.scores(request), hidden, 1)[0])
        (statements,) = explainer.explain(request, [item])
        popularity = [statement for statement in statements if statement.relation == POPULARITY]
        samples["popularity"].append(sum(statement.share or 0 for statement in popularity))
        cited = [statement for statement in statements if statement.entities]
        samples["citing"].append(bool(cited))
        if not cited:
            continue
        controls = []
        for statement in cited:
            citable = explainer.citable(request, statement.relation)
            drawn = rng.choice(citable, len(statement.entities), replace=False)
            controls.append(statement._replace(entities=drawn.tolist()))
        for prefix, removed in [("", cited), ("random_", controls)]:
            for statement in removed:
                entities = np.array(statement.entities)
                exists = explainer.exists(statement.relation, entities, user, item)
                samples[f"{prefix}user_has"] += exists[:, 0].tolist()
                samples[f"{prefix}item_has"] += exists[:, 1].tolist()
                samples[f"{prefix}both_have"] += exists.min(1).tolist()
            fall = rank_of(item, explainer.scores_without(request, removed), hidden) - 1
            samples[f"{prefix}fall"].append(fall)
            samples[f"{prefix}displaced"].append(fall > 0)
    means = {name: round(fmean(values), 4) for name, values in samples.items()}
    return {"topics": len(samples["citing"]), **means}
