"""Each system's scores on the test topics, and which differences are more than chance."""

from typing import Any

import pandas as pd

from pipeline.evaluation.significance import LEVEL, estimate, p_value
from pipeline.search.runs import MEASURES, Judge, Run
from pipeline.search.systems import CONTROLS, NO_CATEGORY, SYSTEMS


def score_topics(judge: Judge, run: Run) -> pd.DataFrame:
    index = pd.MultiIndex.from_arrays([judge.ids, judge.topics.queries], names=["topic", "query"])
    return pd.DataFrame(judge.measure(run), index)


def analyse(scored: dict[str, pd.DataFrame], resamples: int) -> dict[str, Any]:
    ours = [name for name in scored if name not in CONTROLS and SYSTEMS[name].explains]
    baselines = [name for name in scored if name not in CONTROLS and name not in ours]

    def beats_baselines(name: str, measure: str) -> bool:
        if name not in ours or not baselines:
            return False
        best = max((scored[other][measure] for other in baselines), key=pd.Series.mean)
        gains = scored[name][measure] - best
        return bool(gains.mean() > 0 and (p_value(gains, resamples, "topic") or 1) < LEVEL)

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
