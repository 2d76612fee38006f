"""The 59 features of one model's group of explanations (the paper's Table 4)."""

import numpy as np
from numpy.typing import ArrayLike

from pipeline.search.explanations.graph import Graph
from pipeline.search.explanations.statements import MOST_STATEMENTS, POPULARITY, Statement
from pipeline.search.runs import Scores

ABSENT = -100.0
PER_ENTITY = (
    "confidence",
    "existence",
    "user_rarity",
    "item_rarity",
    "user_association",
    "item_association",
)
SUMMARIES = (np.mean, np.min, np.max)
PER_STATEMENT = [name for name in PER_ENTITY for _ in SUMMARIES] + ["entropy"]
# What each feature measures.
FAMILIES = ["reciprocal_rank", "log_probability", *(PER_STATEMENT * MOST_STATEMENTS)]


def group_features(
    graph: Graph, user: int, item: int, statements: list[Statement], rank: int, scores: Scores
) -> list[float]:
    features = [1 / rank, float(scores[item] - np.logaddexp.reduce(scores))]
    missing = [None] * (MOST_STATEMENTS - len(statements))
    for statement in [*statements, *missing]:
        measures: list[ArrayLike]  # In the order of PER_ENTITY.
        if statement is None:
            measures, entropy = [ABSENT, ABSENT, 0, 0, ABSENT, ABSENT], ABSENT
        elif statement.relation == POPULARITY:
            measures, entropy = [1, 1, 0, 0, ABSENT, ABSENT], ABSENT
        else:
            measures, entropy = _of_entities(graph, user, item, statement)
        for values in measures:
            features += [float(summary(np.array(values))) for summary in SUMMARIES]
        features.append(entropy)
    return features


def _of_entities(
    graph: Graph, user: int, item: int, statement: Statement
) -> tuple[list[ArrayLike], float]:
    """The cited entities' measures, in the order of PER_ENTITY, and the relation's entropy."""
    relation, entities = statement.relation, np.array(statement.entities)
    in_histories, linked_items = graph.frequencies(relation)
    total = max(1, in_histories.sum())
    n, m = in_histories[entities], linked_items[entities]
    user_history = graph.of_users(relation, np.array([user]))
    buyers = graph.buyers(item)

    def association(history: ArrayLike, size: int) -> ArrayLike:
        together = (entities[:, None] == history).sum(1)
        return np.log1p(together) - np.log1p(n) - np.log1p(size)

    fidelity: list[ArrayLike] = [1, 1]  # Attention cites only what the model was given.
    if statement.confidences:
        fidelity = [statement.confidences, graph.exists(relation, entities, user, item).mean(1)]
    novelty = [
        np.log(total / (n + 1)),
        np.log(graph.benchmark.count("item") / (m + 1)),
        association(user_history, len(user_history)),
        association(graph.of_users(relation, buyers), len(buyers)),
    ]
    shares = (in_histories[linked_items > 0] + 1) / total
    return [*fidelity, *novelty], float(-(shares * np.log(shares)).sum())
