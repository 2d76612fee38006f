"""Write a category's tables as Markdown, CSV and LaTeX, and its figures as SVG."""

from pipeline.files import staged_folder
from pipeline.layout import Paths
from pipeline.reporting.catalogue import all_tables
from pipeline.reporting.charts import precision_figure, survey_figure
from pipeline.reporting.results import Results
from pipeline.reporting.tables import write_table
from stages.common import run


def main(category: str) -> None:
    paths = Paths(category)
    results = Results.read(paths)
    with staged_folder(paths.tables) as folder:
        for table in all_tables(results):
            write_table(table, folder, results.dataset["synthetic"])
        (folder / "survey.svg").write_text(f"{survey_figure(results)}\n", encoding="utf-8")
        if figure := precision_figure(results):
            (folder / "precision_coverage.svg").write_text(f"{figure}\n", encoding="utf-8")


if __name__ == "__main__":
    run(main)
