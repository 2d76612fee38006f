"""Is personalisation real? The same examples with the user's own history, another's, and none."""

import math
from collections.abc import Collection
from typing import Any

import pandas as pd

from pipeline.evaluation.comparison import Column, by_run
from pipeline.evaluation.metrics.new_content import new_content_f1
from pipeline.evaluation.metrics.rouge import rouge_scores
from pipeline.evaluation.words import scored_words

# Posts in the user's whole history, of which the model sees the best few snippets.
SIZES = {"Any": (1, math.inf), "1–2": (1, 2), "3–9": (3, 9), "10+": (10, math.inf)}
MEASURES = ("reference_nll", "rouge1", "rougeL", "new_content_f1")
# What each history is called in a comparison, by its name among the answers.
WHOLE = {"own": "own", "swapped": "swapped", "none": "none"}
EARLIER = {"own_earlier": "own", "swapped_earlier": "swapped"}


def history_tests(
    answers: pd.DataFrame, test: pd.DataFrame, trained: Collection[str], resamples: int
) -> dict[str, list[dict[str, Any]]]:
    return {
        "history_use": history_use(answers, test, trained, resamples),
        "earlier_history_use": history_use(answers, test, trained, resamples, EARLIER),
    }


def history_use(
    answers: pd.DataFrame,
    test: pd.DataFrame,
    trained: Collection[str],
    resamples: int,
    histories: dict[str, str] = WHOLE,
) -> list[dict[str, Any]]:
    """For each personalised system and size of history: `own`, and own less each other history."""
    answers = answers.assign(history=answers["history"].map(histories)).dropna(subset="history")
    keys = ["system", "example_id"]
    tested = answers.merge(answers.loc[answers["history"] != "own", keys].drop_duplicates())
    examples = test.loc[tested["example_id"]].set_axis(tested.index)
    scores = list(map(written_scores, tested["answer"], examples["answer"], examples["question"]))
    # One user may have most of the answers with a long history, so users are resampled.
    users = examples["user_id"].fillna(examples["question_id"])
    about = examples[["history_posts"]].assign(question_id=users)
    table = pd.concat([tested, pd.DataFrame(scores, tested.index), about], axis=1)

    found: list[dict[str, Any]] = []
    for size, bounds in SIZES.items():
        sized = by_run(table[table["history_posts"].between(*bounds)])
        rows = {
            system: {
                "system": system,
                "size": size,
                "answers": len(runs.index.unique("example_id")),
            }
            for system, runs in sized.items()
        }
        for measure in MEASURES:
            by_history = _figures(sized, measure, histories.values(), trained, resamples)
            for system, row in rows.items():
                row[measure] = by_history[system]
        found += rows.values()
    order = list(table["system"].unique())
    return sorted(found, key=lambda row: order.index(row["system"]))


def _figures(
    systems: dict[str, pd.DataFrame],
    measure: str,
    histories: Collection[str],
    trained: Collection[str],
    resamples: int,
) -> dict[str, dict[str, Any]]:
    def given(history: str) -> dict[str, pd.Series]:
        return {
            system: runs.loc[runs["history"] == history, measure].astype(float)
            for system, runs in systems.items()
        }

    own = Column(given("own"), trained, resamples)
    found = {system: {"own": own.estimate(system)._asdict()} for system in systems}
    for other in [history for history in histories if history != "own"]:
        gains = {system: own.runs[system] - scores for system, scores in given(other).items()}
        gain = Column(gains, trained, resamples)
        for system in systems:
            found[system][other] = gain.against_zero(system)._asdict()
    return found


def written_scores(answer: str, reference: str, question: str) -> dict[str, float]:
    new_content = new_content_f1(*map(scored_words, (answer, reference, question)))
    return rouge_scores(answer, reference) | {"new_content_f1": new_content}
