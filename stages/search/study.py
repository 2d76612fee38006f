"""Write the blank sheet of explanations, and sum up the filled ones in ratings/."""

from pipeline.io.files import read_json, staged, staged_folder, write_json
from pipeline.layout import RATINGS, SearchPaths
from pipeline.ratings.forms import EXPLANATIONS, write_sheet
from pipeline.ratings.reading import read_sheets
from pipeline.search.study.sheets import sheet_item, summarise_study
from stages.common import run


def main(category: str) -> None:
    paths, filled = SearchPaths(category), read_sheets(RATINGS)
    cases = read_json(paths.cases)
    with staged_folder(paths.sheets) as folder, staged(paths.summary("study")) as summary:
        items = [sheet_item(category, case) for case in cases]
        write_sheet(folder / "explanations.csv", EXPLANATIONS, items)
        write_json(summary, summarise_study(category, cases, filled))


if __name__ == "__main__":
    run(main)
