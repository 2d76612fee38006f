"""The `fair` preset's scores with the reader and without, and faithfulness on a sample.

Run as `python -m benchmarks.by_reader CATEGORY`, with the finished project as the working folder.
"""

import pandas as pd
import typer
from tabulate import tabulate

from pipeline.config import load_params
from pipeline.corpus.held_out import split_of
from pipeline.evaluation.metrics.registry import METRICS
from pipeline.evaluation.plan import EvaluationPlan
from pipeline.evaluation.scoring import scorer_for
from pipeline.evaluation.significance import estimate
from pipeline.layout import Paths
from pipeline.systems.registry import SYSTEMS

COMPARED = ("page_guided", "page", "causal_lm", "question_only")
MEASURES = ["rougeL", "new_content_f1", "verdict_accuracy", "verdict_auc"]
FAITHFULNESS_MODEL = "cross-encoder/nli-deberta-v3-small"


def main(category: str, sample: int = 100) -> None:
    paths, params = Paths(category), load_params().sections()
    params["evaluate"]["faithfulness_model"] = FAITHFULNESS_MODEL
    plan, scored = EvaluationPlan.make(SYSTEMS, METRICS, params), pd.read_parquet(paths.scored)
    scorer = scorer_for(pd.read_parquet(paths.examples), plan, [], None, "auto")
    is_read = scorer.test["asin"].map(split_of) != "train"
    rows = []
    for products, ids in {
        "read": is_read.index[is_read],
        "unread": is_read.index[~is_read],
    }.items():
        for system in COMPARED:
            run = scored[scored["system"] == system].set_index("example_id")
            answers = run.loc[ids, ["answer", "yes_chance"]]
            scores = scorer.score(answers, only=MEASURES).set_index("question_id")[MEASURES]
            # Ids are hashes, so the first are a random sample.
            checked = scorer.score(answers[:sample], only=["faithfulness"]).set_index("question_id")
            columns = dict(scores.items()) | {"faithfulness": checked["faithfulness"]}
            cells = {name: _with_interval(values.dropna()) for name, values in columns.items()}
            rows.append({"products": products, "answers": len(ids), "system": system} | cells)
    print(tabulate(rows, "keys"))


def _with_interval(values: pd.Series) -> str:
    if values.empty:
        return ""
    mean, _, interval, _ = estimate(values, 2000)
    return f"{mean:.2f}" + (f" [{interval[0]:.2f}, {interval[1]:.2f}]" if interval else "")


if __name__ == "__main__":
    typer.run(main)
