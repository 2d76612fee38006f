"""Each system's scores on the test topics, and which differences are more than chance."""

from hashlib import sha256
from heapq import nlargest
from typing import Any
from urllib.parse import unquote

import pandas as pd

from pipeline.evaluation.significance import earn_daggers, estimate, find_leader, p_value
from pipeline.search.benchmark.data import Benchmark
from pipeline.search.registry import CONTROLS, SYSTEMS
from pipeline.search.runs import MEASURES, Evaluator, Run

SHOWN_ITEMS = 5


def score_topics(evaluator: Evaluator, run: Run) -> pd.DataFrame:
    index = pd.MultiIndex.from_arrays(
        [evaluator.ids, evaluator.topics.queries], names=["topic", "query"]
    )
    return pd.DataFrame(evaluator.measure(run), index)


def first_items(evaluator: Evaluator, run: Run) -> list[list[str]]:
    """The ids of the best few products, for each topic."""
    rankings = (run.get(id, {}) for id in evaluator.ids)
    return [list(map(unquote, nlargest(SHOWN_ITEMS, each, each.__getitem__))) for each in rankings]


def analyse(scored: dict[str, pd.DataFrame], resamples: int) -> dict[str, Any]:
    """Topics that share a query are alike, so queries are what is resampled."""
    baselines = [name for name, system in SYSTEMS.items() if system.baseline]
    winners = {}
    for measure in MEASURES:
        column = {name: topics[measure] for name, topics in scored.items()}
        winners[measure] = earn_daggers(column, SYSTEMS, baselines, resamples, "query")

    def contrast(one: str, other: str) -> dict[str, Any]:
        gains = scored[one]["map"] - scored[other]["map"]
        tests = {unit: p_value(gains, resamples, unit) for unit in ("topic", "query")}
        return {"one": one, "other": other, "gain": gains.mean(), "p": tests}

    pairs = [("hybrid", other) for other in ("overlap", "hybrid_no_user", "drem_hgn")]
    compared = {"drem_hgn", "hybrid", "hybrid_no_user"}
    pairs += [("drem_hgn", other) for other in scored if other not in compared]
    pairs.append(("drem", "drem_no_category"))
    systems = {
        name: {
            "means": topics.mean().to_dict(),
            "interval": estimate(topics["map"], resamples, "query").interval,
            "significant": [measure for measure in MEASURES if name in winners[measure]],
        }
        for name, topics in scored.items()
    }
    contrasts = [contrast(*pair) for pair in pairs if scored.keys() >= set(pair)]
    precisions = {name: topics["map"] for name, topics in scored.items()}
    leader = find_leader(precisions, 1, SYSTEMS, CONTROLS, resamples, "query")
    return {"systems": systems, "contrasts": contrasts, "leader": leader, "resamples": resamples}


def topic_rows(
    benchmark: Benchmark, scored: dict[str, pd.DataFrame], firsts: dict[str, list[list[str]]]
) -> pd.DataFrame:
    """Every score by topic. An id follows from what the topic is, so that it outlives a rebuild."""
    names, (users, queries, relevant) = benchmark.names, benchmark.topics("test")
    texts = [names["query"][query] for query in queries]
    ids = []
    for topic, user in enumerate(users):
        items = sorted(names["item"][item] for item in relevant[topic])
        ids.append(
            sha256(repr([names["user"][user], texts[topic], items]).encode()).hexdigest()[:16]
        )
    return pd.concat(
        topics.reset_index(drop=True).assign(
            system=name, seed=1, question_id=texts, example_id=ids, first_items=firsts[name]
        )
        for name, topics in scored.items()
    )
