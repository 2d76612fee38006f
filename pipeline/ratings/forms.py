"""Blank sheets, blind and shuffled, and the ids that tie a filled row to what was rated."""

import json
from hashlib import blake2b
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from pipeline.io.delimited import write_csv
from pipeline.ratings.params import RatingsParams

SHEET_VERSION = 1
NOT_RATED = "not rated"
FIVE_POINTS, YES_OR_NO = range(1, 6), range(2)
# Which of two groups is good: one bit for each.
CHOICE = range(4)
CHOICES = {"neither": 0, "a": 1, "b": 2, "both": 3}
OTHER_USERS = 3


class Form(NamedTuple):
    name: str
    shown: tuple[str, ...]
    scales: dict[str, range]
    optional: tuple[str, ...] = ()  # Criteria that earlier sheets have no column for.

    def id_of(self, category: str, *content: object) -> str:
        """A hash of what the rater sees, so it hides the system and survives retraining."""
        digest = blake2b(json.dumps(content).encode(), digest_size=6).hexdigest()
        return f"{self.name}-v{SHEET_VERSION}-{category.lower()}-{digest}"


ANSWERS = Form(
    "answers",
    ("question", "facts", "history", "reference", "answer", "answers_to_others"),
    {
        "informativeness": FIVE_POINTS,
        "fluency": FIVE_POINTS,
        "relevancy": FIVE_POINTS,
        "diversity": FIVE_POINTS,
        "persona": YES_OR_NO,
        "overall": FIVE_POINTS,
        "correct": YES_OR_NO,
    },
    optional=("correct",),
)
SURVEY = Form(
    "survey",
    ("question", "answer"),
    dict.fromkeys(["subjective", "experience", "aspect"], YES_OR_NO),
)
EXPLANATIONS = Form(
    "explanations",
    ("query", "product", "earlier_purchases", "group_a", "group_b"),
    dict.fromkeys(["informativeness", "usefulness", "satisfaction"], CHOICE),
)
FORMS = {form.name: form for form in (ANSWERS, SURVEY, EXPLANATIONS)}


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
