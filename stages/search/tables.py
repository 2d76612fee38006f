"""Write a category's search tables, its report, and the scores that `pageqa compare` reads."""

import pandas as pd

from pipeline.evaluation.answer_scores import AnswerScores, Measure
from pipeline.io.files import read_json, staged, staged_folder
from pipeline.layout import SearchPaths
from pipeline.reporting.table_files import write_table
from pipeline.search.registry import SYSTEMS
from pipeline.search.report import render_search_report, search_tables
from pipeline.search.runs import MEASURES
from stages.common import run


def main(category: str) -> None:
    paths = SearchPaths(category)
    tables, rows = search_tables(paths), pd.read_parquet(paths.topic_scores)
    synthetic = read_json(paths.summary("benchmark"))["synthetic"]
    measures = dict.fromkeys(MEASURES, Measure(sign=1, digits=3, headline=True))
    fitted = [name for name, system in SYSTEMS.items() if system.is_seeded]
    with (
        staged_folder(paths.tables) as folder,
        staged(paths.answer_scores) as scores,
        staged(paths.report) as report,
    ):
        for table in tables:
            write_table(table, folder, synthetic, f"search-{category}")
        AnswerScores(rows[rows["system"].isin(SYSTEMS)], measures, fitted).write(scores)
        report.write_text(render_search_report(paths, tables, rows, synthetic), encoding="utf-8")


if __name__ == "__main__":
    run(main)
