"""Test purchases that both models found, each with both models' explanations."""

from typing import Any

import numpy as np

from pipeline.search.explanations.explainers import Explainer
from pipeline.search.explanations.graph import Graph
from pipeline.search.explanations.statements import Wording
from pipeline.search.runs import rank_of
from pipeline.search.study.features import group_features

WORST_RANK = 10  # A reciprocal rank of 0.1.
SHOWN_PURCHASES = 10
SEED = 0
Case = dict[str, Any]


def draw_cases(explainers: dict[str, Explainer], graph: Graph, most: int) -> list[Case]:
    benchmark, wording, rng = graph.benchmark, Wording(graph.benchmark), np.random.default_rng(SEED)
    users, queries, relevant = benchmark.topics("test")
    cases: list[Case] = []
    # One case per purchase, or the same purchase could fall in two of the predictor's folds.
    seen = set()
    for topic in rng.permutation(len(users)):
        user, item = int(users[topic]), int(rng.choice(relevant[topic]))
        if len(cases) == most or (user, item) in seen:
            continue
        query, groups = benchmark.names["query"][queries[topic]], {}
        for system, explainer in explainers.items():
            engine = explainer.engine
            request = engine.request(users[[topic]], benchmark.query_words(queries[[topic]]))
            scores = engine.scores(request)[0]
            rank = rank_of(item, scores, benchmark.owned[user])
            if rank > WORST_RANK:
                break
            (statements,) = explainer.explain(request, [item])
            groups[system] = {
                "sentences": [wording.sentence(statement, query) for statement in statements],
                "features": group_features(graph, user, item, statements, rank, scores),
            }
        if len(groups) < len(explainers):  # A model ranked the purchase too low.
            continue
        seen.add((user, item))
        earlier = benchmark.bought[user][:SHOWN_PURCHASES]
        cases.append(
            {
                "query": query,
                "product": wording.name("item", item),
                "earlier": [wording.name("item", purchase) for purchase in earlier],
                "groups": groups,
            }
        )
    return cases
