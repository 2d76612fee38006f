"""Write the blank rating sheets, and sum up the filled ones in ratings/."""

import pandas as pd

from pipeline.io.files import staged, staged_folder, write_json
from pipeline.layout import RATINGS, Paths
from pipeline.params import load_section
from pipeline.ratings.forms import ANSWERS, SURVEY, answer_items, survey_items, write_sheet
from pipeline.ratings.params import RatingsParams
from pipeline.ratings.reading import read_sheets
from pipeline.ratings.summary import summarise
from pipeline.systems.answer_tables import read_answers
from stages.common import run


def main(category: str) -> None:
    paths, params = Paths(category), load_section("ratings", RatingsParams)
    filled = read_sheets(RATINGS)
    examples = pd.read_parquet(paths.examples)
    systems, seeds = load_section("systems", list[str]), load_section("seeds", list[int])
    written = read_answers(paths, systems, seeds[:1])
    answers = answer_items(category, examples, written[written["history"] == "own"], params)
    survey = survey_items(category, examples, params)
    with staged_folder(paths.sheets) as folder, staged(paths.rating_summary) as summary:
        write_sheet(folder / "answers.csv", ANSWERS, answers)
        write_sheet(folder / "survey.csv", SURVEY, survey)
        write_json(summary, summarise(category, filled, answers, survey))


if __name__ == "__main__":
    run(main)
