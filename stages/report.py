"""Write a category's results as one HTML page."""

import pandas as pd

from pipeline.config import load_params
from pipeline.files import read_json, staged
from pipeline.reporting.report import render_report
from pipeline.reporting.results import Results
from stages.common import Paths, run


def main(category: str) -> None:
    paths, params = Paths(category), load_params()
    results = Results(category, *map(read_json, paths.results))
    test = pd.read_parquet(paths.artifacts / "examples.parquet", filters=[("split", "=", "test")])
    scored = pd.read_parquet(paths.artifacts / "scored.parquet")
    curves = {
        system: pd.read_csv(paths.metrics / "curves" / f"{system}-{params.seeds[0]}.csv")
        for system in params.systems
    }
    with staged(paths.artifacts / "report.html") as draft:
        draft.write_text(render_report(results, test, scored, curves), encoding="utf-8")


if __name__ == "__main__":
    run(main)
