"""Is personalisation real? The same examples with the user's own history, another's, and none."""

import math
from typing import Any

import pandas as pd

from pipeline.evaluation.metrics.rouge import rouge_scores
from pipeline.evaluation.significance import compare, estimate

# Posts in the user's whole history, of which the model sees the best few snippets.
SIZES = {"Any": (1, math.inf), "1–2": (1, 2), "3–9": (3, 9), "10+": (10, math.inf)}
MEASURES = ("reference_nll", "rouge1", "rougeL")


def history_use(answers: pd.DataFrame, test: pd.DataFrame, resamples: int) -> list[dict[str, Any]]:
    """For each personalised system and size of history: `own`, and own less each other history."""
    keys = ["system", "example_id"]
    tested = answers.merge(answers.loc[answers["history"] == "swapped", keys].drop_duplicates())
    examples = test.loc[tested["example_id"]].set_axis(tested.index)
    rouge = list(map(rouge_scores, tested["answer"], examples["answer"]))
    about = examples[["question_id", "history_posts"]]
    table = pd.concat([tested, pd.DataFrame(rouge, tested.index), about], axis=1)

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
