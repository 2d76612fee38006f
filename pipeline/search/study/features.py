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
FAMILIES = ["reciprocal_rank", "log_probability", *PER_STATEMENT * MOST_STATEMENTS]


def group_features(
    graph: Graph, user: int, item: int, statements: list[Statement], rank: int, scores: Scores
) -> list[float]:
    features = [1 / rank, float(scores[item] - np.logaddexp.reduce(scores))]
    for statement in [*statements, *[None] * (MOST_STATEMENTS - len(statements))]:
        if statement and statement.relation != POPULARITY:
            values, entropy = _of_entities(graph, user, item, statement)
        else:
            fidelity = 1 if statement else ABSENT
            values, entropy = [fidelity, fidelity, 0, 0, ABSENT, ABSENT], ABSENT
        features += [float(summary(np.array(each))) for each in values for summary in SUMMARIES]
        features.append(entropy)
    return features


def _of_entities(
    graph: Graph, user: int, item: int, statement: Statement
) -> tuple[list[ArrayLike], float]:
    """In the order of PER_ENTITY, and the relation's entropy."""
    relation, entities = statement.relation, np.array(statement.entities)
    in_histories, linked_items = graph.frequencies(relation)
    total, n, m = max(1, in_histories.sum()), in_histories[entities], linked_items[entities]
    own, buyers = graph.of_users(relation, np.array([user])), graph.buyers(item)

    def association(history: ArrayLike, size: int) -> ArrayLike:
        together = (entities[:, None] == history).sum(1)
        return np.log1p(together) - np.log1p(n) - np.log1p(size)

    fidelity: list[ArrayLike] = [1, 1]  # Attention cites only what the model was given.
    if statement.confidences:
        fidelity = [statement.confidences, graph.exists(relation, entities, user, item).mean(1)]
    novelty = [
        np.log(total / (n + 1)),
        np.log(graph.benchmark.count("item") / (m + 1)),
        association(own, len(own)),
        association(graph.of_users(relation, buyers), len(buyers)),
    ]
    shares = (in_histories[linked_items > 0] + 1) / total
    return [*fidelity, *novelty], float(-(shares * np.log(shares)).sum())
