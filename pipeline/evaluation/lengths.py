"""Each system against a fixed text of its own length, as length alone moves every score."""

from typing import Any

import pandas as pd

from pipeline.evaluation.comparison import by_system
from pipeline.evaluation.scoring import Scorer
from pipeline.evaluation.significance import compare, estimate

MEASURES = ("rouge1", "rouge2", "rougeL", "new_content_f1")


def length_controls(scored: pd.DataFrame, scorer: Scorer, resamples: int) -> dict[str, Any]:
    """The control is the question and then the `stock` answer, cut to each answer's words."""
    measures = list(filter(scorer.has_metric, MEASURES))
    stock = scored.loc[scored["system"] == "stock", "answer"].iloc[0]
    own = scored[scored["system"].isin(scorer.plan.labels)]
    cut = []
    for (system, _), run in own.groupby(["system", "seed"], sort=False):
        answers = run.set_index("example_id")["answer"]
        texts = scorer.test["question"][answers.index].combine(
            answers, lambda question, answer: cut_to(answer, question, stock)
        )
        cut.append(scorer.score(texts, only=measures).assign(system=system))
    controls, systems = by_system(pd.concat(cut), measures), by_system(own, measures)
    return {
        system: {
            key: {
                "control": estimate(controls[system][key], resamples)._asdict(),
                "difference": compare(table[key], controls[system][key], resamples)._asdict(),
            }
            for key in measures
        }
        for system, table in systems.items()
    }


def cut_to(answer: str, question: str, stock: str) -> str:
    """The question takes at most half of the words."""
    length = len(answer.split())
    words = question.split()[: (length + 1) // 2]
    return " ".join([*words, *stock.split() * length][:length])
