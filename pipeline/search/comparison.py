"""Each system's scores on the test topics, and which differences are more than chance."""

from typing import Any

import pandas as pd

from pipeline.evaluation.significance import beats_the_best, estimate, p_value
from pipeline.search.runs import MEASURES, Judge, Run
from pipeline.search.systems import NO_CATEGORY, SYSTEMS


def score_topics(judge: Judge, run: Run) -> pd.DataFrame:
    index = pd.MultiIndex.from_arrays([judge.ids, judge.topics.queries], names=["topic", "query"])
    return pd.DataFrame(judge.measure(run), index)


def analyse(scored: dict[str, pd.DataFrame], resamples: int) -> dict[str, Any]:
    baselines = [name for name in scored if name in SYSTEMS and SYSTEMS[name].baseline]

    def beats_baselines(name: str, measure: str) -> bool:
        rivals = (scored[other][measure] for other in baselines)
        competes = name in SYSTEMS and not SYSTEMS[name].baseline
        return competes and beats_the_best(scored[name][measure], rivals, resamples, "topic")

    def contrast(one: str, other: str) -> dict[str, Any]:
        gains = scored[one]["map"] - scored[other]["map"]
        tests = {unit: p_value(gains, resamples, unit) for unit in ("topic", "query")}
        return {"one": one, "other": other, "gain": gains.mean(), "p": tests}

    pairs = [("drem_hgn", other) for other in scored if other != "drem_hgn"]
    pairs.append(("drem", f"drem{NO_CATEGORY}"))
    systems = {
        name: {
            "means": topics.mean().to_dict(),
            "interval": estimate(topics["map"], resamples, "topic").interval,
            "significant": [each for each in MEASURES if beats_baselines(name, each)],
        }
        for name, topics in scored.items()
    }
    contrasts = [contrast(*pair) for pair in pairs if scored.keys() >= set(pair)]
    return {"systems": systems, "contrasts": contrasts}
