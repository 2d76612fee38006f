"""Write the blank rating sheets, and sum up the filled ones in ratings/."""

from pathlib import Path

import pandas as pd

from pipeline.config import load_params
from pipeline.files import staged, staged_folder, write_json
from pipeline.ratings.forms import ANSWERS, SURVEY
from pipeline.ratings.reading import read_sheets
from pipeline.ratings.sheets import answer_items, survey_items, write_sheet
from pipeline.ratings.summary import summarise
from stages.common import Paths, run


def main(category: str) -> None:
    paths, params = Paths(category), load_params().ratings
    filled = read_sheets(Path("ratings"))
    examples = pd.read_parquet(paths.artifacts / "examples.parquet")
    scored = pd.read_parquet(paths.artifacts / "scored.parquet")
    answers = answer_items(category, examples, scored, params)
    survey = survey_items(category, examples, params)
    with (
        staged_folder(paths.artifacts / "sheets") as folder,
        staged(paths.metrics / "ratings.json") as summary,
    ):
        write_sheet(folder / "answers.csv", ANSWERS, answers)
        write_sheet(folder / "survey.csv", SURVEY, survey)
        write_json(summary, summarise(category, filled, answers, survey))


if __name__ == "__main__":
    run(main)
