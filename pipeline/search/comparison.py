"""Each system's scores on the test topics, and which differences are more than chance."""

from typing import Any

import pandas as pd

from pipeline.evaluation.daggers import earn_daggers
from pipeline.evaluation.significance import estimate, p_value
from pipeline.search.registry import SYSTEMS
from pipeline.search.runs import MEASURES, Evaluator, Run


def score_topics(evaluator: Evaluator, run: Run) -> pd.DataFrame:
    index = pd.MultiIndex.from_arrays(
        [evaluator.ids, evaluator.topics.queries], names=["topic", "query"]
    )
    return pd.DataFrame(evaluator.measure(run), index)


def analyse(scored: dict[str, pd.DataFrame], resamples: int) -> dict[str, Any]:
    baselines = [name for name, system in SYSTEMS.items() if system.baseline]
    winners = {}
    for measure in MEASURES:
        column = {name: topics[measure] for name, topics in scored.items()}
        winners[measure] = earn_daggers(column, SYSTEMS, baselines, resamples, "topic")

    def contrast(one: str, other: str) -> dict[str, Any]:
        gains = scored[one]["map"] - scored[other]["map"]
        tests = {unit: p_value(gains, resamples, unit) for unit in ("topic", "query")}
        return {"one": one, "other": other, "gain": gains.mean(), "p": tests}

    pairs = [("drem_hgn", other) for other in scored if other != "drem_hgn"]
    pairs.append(("drem", "drem_no_category"))
    systems = {
        name: {
            "means": topics.mean().to_dict(),
            "interval": estimate(topics["map"], resamples, "topic").interval,
            "significant": [measure for measure in MEASURES if name in winners[measure]],
        }
        for name, topics in scored.items()
    }
    contrasts = [contrast(*pair) for pair in pairs if scored.keys() >= set(pair)]
    return {"systems": systems, "contrasts": contrasts}
