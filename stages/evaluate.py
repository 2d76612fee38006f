"""Score every system's answers, and the controls."""

import pandas as pd
import pyarrow.parquet as pq

from pipeline.config import load_params
from pipeline.evaluation.scoring import EXAMPLE_COLUMNS, mean_scores, score_answers
from pipeline.files import staged, write_json
from pipeline.rows import rows_of
from stages.common import Paths, run


def main(category: str) -> None:
    paths, answers = Paths(category), {}
    for system in load_params().systems:
        table = pq.read_table(paths.artifacts / "answers" / f"{system}.parquet")
        answers[system] = dict(rows_of(table, "example_id", "answer"))
    examples = pd.read_parquet(paths.artifacts / "examples.parquet", columns=EXAMPLE_COLUMNS)
    scored = score_answers(examples, answers)
    with (
        staged(paths.artifacts / "scored.parquet") as each,
        staged(paths.metrics / "scores.json") as means,
    ):
        scored.to_parquet(each)
        write_json(means, mean_scores(scored))


if __name__ == "__main__":
    run(main)
