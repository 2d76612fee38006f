"""Write a category's search tables as Markdown, CSV and LaTeX."""

from pipeline.files import read_json, staged_folder
from pipeline.layout import SearchPaths
from pipeline.reporting.tables import write_table
from pipeline.search import tables
from pipeline.search.study.tables import predictor_table, preference_table
from stages.common import run


def main(category: str) -> None:
    paths = SearchPaths(category)
    size, study = read_json(paths.summary("benchmark")), read_json(paths.summary("study"))
    fidelity, analysis = read_json(paths.summary("fidelity")), read_json(paths.analysis)
    title = f"Preferences between explanations on {category}"
    with staged_folder(paths.tables) as folder:
        for table in [
            tables.benchmark_table(category, size),
            tables.retrieval_table(category, size, analysis),
            tables.contrast_table(category, analysis),
            tables.fidelity_table(category, fidelity),
            tables.example_table(category, read_json(paths.cases)),
            preference_table(title, study["aspects"], study["outdated"]),
            predictor_table(category, study["aspects"]),
        ]:
            write_table(table, folder, size["synthetic"])


if __name__ == "__main__":
    run(main)
