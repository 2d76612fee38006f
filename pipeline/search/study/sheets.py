"""Test purchases that both models found, as a blind rating sheet, and the filled sheets' votes."""

from typing import Any

import numpy as np

from pipeline.ratings.forms import CHOICES, EXPLANATIONS, Item, as_list
from pipeline.ratings.reading import Sheet
from pipeline.ratings.summary import gather
from pipeline.search.explanations.explainers import Explainer
from pipeline.search.explanations.graph import Graph
from pipeline.search.explanations.statements import Wording
from pipeline.search.runs import rank_of
from pipeline.search.study.features import group_features
from pipeline.search.study.predictor import cross_validate
from pipeline.search.study.preferences import BITS, margin, preferences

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


def sheet_item(category: str, case: Case) -> Item:
    """A case as a sheet's row. Its `system` is shown as group A, and chosen by the case's hash."""
    context = [case["query"], case["product"], as_list(case["earlier"])]
    order = list(BITS)
    last_hex_digit = EXPLANATIONS.id_of(category, *context)[-1]
    if int(last_hex_digit, 16) % 2 == 1:
        order.reverse()
    shown = context + [as_list(case["groups"][system]["sentences"]) for system in order]
    return Item(EXPLANATIONS.id_of(category, *shown), shown, order[0])


def summarise_study(category: str, cases: list[Case], sheets: list[Sheet]) -> dict[str, Any]:
    items = [sheet_item(category, case) for case in cases]
    counts, rated = gather(category, sheets, EXPLANATIONS, items)
    by_id = {item.id: (item.system, case) for item, case in zip(items, cases, strict=True)}
    aspects = {}
    for aspect in EXPLANATIONS.scales:
        votes, features = [], []
        for id in sorted(rated):
            first, case = by_id[id]
            case_votes = [_unblinded(row[aspect], first) for row in rated[id] if aspect in row]
            if case_votes:
                votes.append(case_votes)
                features.append([case["groups"][system]["features"] for system in BITS])
        if votes:
            predictor = cross_validate(features, list(map(margin, votes)))
            aspects[aspect] = preferences(votes) | {"predictor": predictor}
    del counts["kappa"]  # It is over groups A and B. Each aspect has its own, over the models.
    return {"cases": len(by_id), **counts, "aspects": aspects}


def _unblinded(choice: int, first: str) -> int:
    """A choice among groups A and B as a vote for models, where `first` was shown as A."""
    (second,) = BITS.keys() - {first}
    vote = 0
    if choice & CHOICES["a"]:
        vote |= BITS[first]
    if choice & CHOICES["b"]:
        vote |= BITS[second]
    return vote
