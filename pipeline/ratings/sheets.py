"""Blank sheets, blind and shuffled."""

from pathlib import Path
from typing import NamedTuple

import pandas as pd

from pipeline.io.delimited import write_csv
from pipeline.ratings.forms import ANSWERS, SURVEY, Form
from pipeline.ratings.params import RatingsParams

OTHER_USERS = 3


class Item(NamedTuple):
    id: str
    shown: list[str]
    system: str = ""


def answer_items(
    category: str, examples: pd.DataFrame, answers: pd.DataFrame, params: RatingsParams
) -> list[Item]:
    """Examples with a history and a second answerer come first, as two criteria need those."""
    test = examples[examples["split"] == "test"].sort_values("example_id")
    ranked = test.assign(
        has_history=test["history"].map(len) > 0,
        has_second_answerer=test["question_id"].duplicated(keep=False),
    ).sort_values(["has_history", "has_second_answerer"], ascending=False, kind="stable")
    sample = ranked.head(params.examples)
    by_question = test.groupby("question_id")["example_id"].agg(list)
    texts = answers.set_index(["system", "example_id"])["answer"].to_dict()
    items = []
    for system in (name for name in params.systems if name in set(answers["system"])):
        for row in sample.itertuples():
            others = [id for id in by_question[row.question_id] if id != row.example_id][
                :OTHER_USERS
            ]
            answer, *to_others = (texts[system, id] for id in (row.example_id, *others))
            shown = [row.question, as_list(row.facts), as_list(row.history), row.answer]
            shown += [answer, as_list(to_others)]
            items.append(Item(ANSWERS.id_of(category, *shown), shown, system))
    return items


def survey_items(category: str, examples: pd.DataFrame, params: RatingsParams) -> list[Item]:
    answered = examples[examples["helpful"] & (examples["answer"] != "")]
    sample = answered.sort_values("example_id").head(params.survey_examples)
    pairs = sample[list(SURVEY.shown)].to_numpy().tolist()
    return [Item(SURVEY.id_of(category, *pair), pair) for pair in pairs]


def write_sheet(path: Path, form: Form, items: list[Item]) -> None:
    """Ids are hashes, so their order is a shuffle. Systems that agree share a row."""
    shown = {item.id: item.shown for item in items}
    rows = [[id, *shown[id], *[""] * len(form.scales)] for id in sorted(shown)]
    # Excel takes a file for UTF-8 only if it starts with a byte order mark.
    write_csv(path, [["id", *form.shown, *form.scales], *rows], "utf-8-sig")
    path.chmod(0o444)  # The next run replaces this file, so ratings must be saved elsewhere.


def as_list(texts: list[str]) -> str:
    return "\n".join(f"• {text}" for text in texts)
