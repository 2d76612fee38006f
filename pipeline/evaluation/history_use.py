"""Is personalisation real? The same examples with the user's own history, another's, and none."""

import math
from typing import Any

import pandas as pd

from pipeline.evaluation.metrics.new_content import new_content_f1
from pipeline.evaluation.metrics.rouge import rouge_scores
from pipeline.evaluation.significance import compare, estimate
from pipeline.evaluation.words import scored_words

# Posts in the user's whole history, of which the model sees the best few snippets.
SIZES = {"Any": (1, math.inf), "1–2": (1, 2), "3–9": (3, 9), "10+": (10, math.inf)}
MEASURES = ("reference_nll", "rouge1", "rougeL", "new_content_f1")
# What each history is called in a comparison, by its name among the answers.
WHOLE = {"own": "own", "swapped": "swapped", "none": "none"}
EARLIER = {"own_earlier": "own", "swapped_earlier": "swapped"}


def history_use(
    answers: pd.DataFrame, test: pd.DataFrame, resamples: int, histories: dict[str, str] = WHOLE
) -> list[dict[str, Any]]:
    """For each personalised system and size of history: `own`, and own less each other history."""
    answers = answers.assign(history=answers["history"].map(histories)).dropna(subset="history")
    keys = ["system", "example_id"]
    tested = answers.merge(answers.loc[answers["history"] == "swapped", keys].drop_duplicates())
    examples = test.loc[tested["example_id"]].set_axis(tested.index)
    scores = list(map(written_scores, tested["answer"], examples["answer"], examples["question"]))
    about = examples[["question_id", "history_posts"]]
    table = pd.concat([tested, pd.DataFrame(scores, tested.index), about], axis=1)

    found = []
    for system, rows in table.groupby("system", sort=False):
        for size, bounds in SIZES.items():
            sized = rows[rows["history_posts"].between(*bounds)]
            if sized.empty:
                continue
            means = sized.groupby(["history", "question_id", "example_id"])[list(MEASURES)].mean()
            row = {"system": system, "size": size, "answers": len(means.loc["own"])}
            for measure, by in means.items():
                row[measure] = {"own": estimate(by["own"], resamples)._asdict()} | {
                    other: compare(by["own"], by[other], resamples)._asdict()
                    for other in histories.values()
                    if other != "own"
                }
            found.append(row)
    return found


def written_scores(answer: str, reference: str, question: str) -> dict[str, float]:
    new_content = new_content_f1(*map(scored_words, (answer, reference, question)))
    return rouge_scores(answer, reference) | {"new_content_f1": new_content}
