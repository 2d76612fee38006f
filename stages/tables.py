"""Write a category's tables as Markdown, CSV and LaTeX."""

from pipeline.files import read_json, staged_folder
from pipeline.reporting.results import dataset_table, generation_table
from pipeline.reporting.tables import write_table
from stages.common import TABLES, Paths, run


def main(category: str) -> None:
    metrics = Paths(category).metrics
    dataset, scores = read_json(metrics / "dataset.json"), read_json(metrics / "scores.json")
    with staged_folder(TABLES / category) as folder:
        write_table(dataset_table(category, dataset), folder / "dataset", dataset["synthetic"])
        write_table(generation_table(category, scores), folder / "generation", dataset["synthetic"])


if __name__ == "__main__":
    run(main)
