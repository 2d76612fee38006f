"""Whether explanations are true of the data, and whether they are true of the model."""

from collections import defaultdict
from statistics import fmean

import numpy as np

from pipeline.search.explanations.explainers import Explainer
from pipeline.search.explanations.graph import Graph
from pipeline.search.explanations.statements import POPULARITY
from pipeline.search.runs import best_items, rank_of

MOST_TOPICS = 1000
SEED = 0


def measure_fidelity(explainer: Explainer, graph: Graph) -> dict[str, float]:
    """Of the first result of each test topic. Each figure has a `random_` one beside it, for as
    many entities drawn at random from those that the statement could have cited.
    """
    engine, benchmark, rng = explainer.engine, graph.benchmark, np.random.default_rng(SEED)
    users, queries, _ = benchmark.topics("test")
    found: dict[str, list[float]] = defaultdict(list)
    for topic in rng.permutation(len(users))[:MOST_TOPICS]:
        user, hidden = users[topic], benchmark.owned[users[topic]]
        request = engine.request(users[[topic]], benchmark.query_words(queries[[topic]]))
        item = int(best_items(engine.scores(request)[0], hidden, 1)[0])
        (statements,) = explainer.explain(request, [item])
        found["popularity"].append(
            sum(s.share or 0 for s in statements if s.relation == POPULARITY)
        )
        cited = [each for each in statements if each.entities]
        found["citing"].append(bool(cited))
        if not cited:
            continue
        pools = (explainer.citable(request, each.relation) for each in cited)
        drawn = [
            each._replace(entities=rng.choice(pool, len(each.entities), replace=False).tolist())
            for each, pool in zip(cited, pools, strict=True)
        ]
        for prefix, removed in [("", cited), ("random_", drawn)]:
            for relation, entities, *_ in removed:
                exists = graph.exists(relation, np.array(entities), user, item)
                found[f"{prefix}user_has"] += exists[:, 0].tolist()
                found[f"{prefix}item_has"] += exists[:, 1].tolist()
                found[f"{prefix}both_have"] += exists.min(1).tolist()
            fall = rank_of(item, explainer.scores_without(request, removed), hidden) - 1
            found[f"{prefix}fall"].append(fall)
            found[f"{prefix}displaced"].append(fall > 0)
    means = {name: round(fmean(values), 4) for name, values in found.items()}
    return {"topics": len(found["citing"]), **means}
