"""Write a category's results as one HTML page."""

import pandas as pd

from pipeline.io.files import read_json, staged
from pipeline.layout import Paths
from pipeline.reporting.report import render_report
from pipeline.reporting.results import Results
from stages.common import run


def main(category: str) -> None:
    paths = Paths(category)
    results = Results.read(paths)
    test = pd.read_parquet(paths.examples, filters=[("split", "=", "test")])
    runs = {name: f"{name}-{results.plan.seeds[0]}" for name in results.own_systems}
    curves = {name: pd.read_csv(paths.curve(each)) for name, each in runs.items()}
    summaries = {name: read_json(paths.training_summary(each)) for name, each in runs.items()}
    page = render_report(results, test, pd.read_parquet(paths.scored), curves, summaries)
    with staged(paths.report) as draft:
        draft.write_text(page, encoding="utf-8")


if __name__ == "__main__":
    run(main)
