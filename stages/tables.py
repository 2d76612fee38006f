"""Write a category's tables as Markdown, CSV and LaTeX, and its figures as SVG.

It also writes each answer's scores, which git keeps beside them.
"""

import pandas as pd

from pipeline.evaluation.answer_scores import AnswerScores
from pipeline.io.files import read_json, staged, staged_folder
from pipeline.layout import Paths
from pipeline.reporting.catalogue import all_tables
from pipeline.reporting.report import precision_figure, survey_figure
from pipeline.reporting.results import Results
from pipeline.reporting.table_files import write_table
from stages.common import run


def main(category: str) -> None:
    paths = Paths(category)
    results = Results.read(paths)
    with staged_folder(paths.tables) as folder:
        for table in all_tables(results):
            write_table(table, folder, results.dataset["synthetic"], category)
        (folder / "survey.svg").write_text(f"{survey_figure(results)}\n", encoding="utf-8")
        if figure := precision_figure(results):
            (folder / "precision_coverage.svg").write_text(f"{figure}\n", encoding="utf-8")
    seed = results.plan.seeds[0]
    fitted = [
        name for name in results.own_systems if read_json(paths.training_summary(f"{name}-{seed}"))
    ]
    fitted += [name for name in results.analysis["outside"] if results.analysis["seeds"][name] > 1]
    scores = AnswerScores.of_systems(pd.read_parquet(paths.scored), results.plan, fitted)
    with staged(paths.answer_scores) as draft:
        scores.write(draft)


if __name__ == "__main__":
    run(main)
