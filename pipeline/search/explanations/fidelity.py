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
    """Mean figures for the explanation of each test topic's first result.

    A figure named `random_...` is a control: it uses as many entities, drawn at random from those
    that the statement could have cited.
    """
    engine, benchmark, rng = explainer.engine, graph.benchmark, np.random.default_rng(SEED)
    users, queries, _ = benchmark.topics("test")
    samples: dict[str, list[float]] = defaultdict(list)
    for topic in rng.permutation(len(users))[:MOST_TOPICS]:
        user, hidden = users[topic], benchmark.owned[users[topic]]
        request = engine.request(users[[topic]], benchmark.query_words(queries[[topic]]))
        item = int(best_items(engine.scores(request)[0], hidden, 1)[0])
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
                exists = graph.exists(statement.relation, np.array(statement.entities), user, item)
                samples[f"{prefix}user_has"] += exists[:, 0].tolist()
                samples[f"{prefix}item_has"] += exists[:, 1].tolist()
                samples[f"{prefix}both_have"] += exists.min(1).tolist()
            fall = rank_of(item, explainer.scores_without(request, removed), hidden) - 1
            samples[f"{prefix}fall"].append(fall)
            samples[f"{prefix}displaced"].append(fall > 0)
    means = {name: round(fmean(values), 4) for name, values in samples.items()}
    return {"topics": len(samples["citing"]), **means}
