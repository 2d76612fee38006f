"""Is personalisation real? The same examples with the user's own history, another's, and none."""

import math
from typing import Any

import pandas as pd

from pipeline.evaluation.scoring import Scorer
from pipeline.evaluation.significance import compare, estimate

# Posts in the user's whole history, of which the model sees the best few snippets.
SIZES = {"Any": (1, math.inf), "1–2": (1, 2), "3–9": (3, 9), "10+": (10, math.inf)}
MEASURES = ("reference_nll", "rouge1", "rougeL")


def history_use(answers: pd.DataFrame, scorer: Scorer, resamples: int) -> list[dict[str, Any]]:
    """For each personalised system and size of history: `own`, and own less each other history."""
    keys = ["system", "example_id"]
    probed = answers.merge(answers.loc[answers["history"] == "swapped", keys].drop_duplicates())
    test = scorer.test.loc[probed["example_id"]].set_axis(probed.index)
    rouge = pd.DataFrame(list(map(scorer.rouge, probed["answer"], test["answer"])), probed.index)
    table = pd.concat([probed, rouge, test[["question_id", "history_posts"]]], axis=1)

    found = []
    for system, rows in table.groupby("system", sort=False):
        for size, bounds in SIZES.items():
            sized = rows[rows["history_posts"].between(*bounds)]
            if sized.empty:
                continue
            means = sized.groupby(["history", "question_id", "example_id"])[list(MEASURES)].mean()
            row = {"system": system, "size": size, "answers": len(means.loc["own"])}
            for measure, scores in means.items():
                row[measure] = {"own": estimate(scores["own"], resamples)._asdict()} | {
                    other: compare(scores["own"], scores[other], resamples)._asdict()
                    for other in ("swapped", "none")
                }
            found.append(row)
    return found
