import csv
import json

import pytest

from pipeline.reader.stored import SHIPPED, StoredReader

COPIED = "Yes, the base is heavy and it will never ever tip over."
ANSWERS = [
    ("asin", "question", "answer"),
    ("LAMP", "Is the cable long?", "Yes."),
    ("LAMP", "Is the shade washable?", "Yes, it is."),
    ("LAMP", "=Is the base heavy?", COPIED),
    ("LAMP", "=IS THE BASE HEAVY", "The base is heavy."),
]


@pytest.fixture
def checked(store, index, command, tmp_path):
    index(answers=ANSWERS, reviews=[("asin", "text"), ("LAMP", COPIED.removeprefix("Yes, "))])
    output = command("check", store.folder, "--sheet", tmp_path / "sheet.csv", "--json")
    with (tmp_path / "sheet.csv").open(encoding="utf-8-sig") as file:
        return list(map(json.loads, output.splitlines())), list(csv.DictReader(file))


def test_a_questions_own_answers_and_their_copies_are_withheld(checked):
    rows, sheet = checked
    assert (rows[0]["threshold"], rows[0]["answered"], rows[0]["coverage"]) == (0, 4, 1)
    (in_use,) = [row for row in rows if row["in_use"]]
    assert in_use["threshold"] == StoredReader.open(SHIPPED).card.threshold
    assert (in_use["coverage"], in_use["verdicts"]) == (0.5, 2)
    assert (in_use["agreement"]["mean"], in_use["always_yes"]["mean"]) == (0.5, 1)
    by_question = {row["question"]: row for row in sheet}
    assert "heavy" not in by_question["'=Is the base heavy?"]["cited"]
    assert "dimmable" not in by_question["Is it dimmable?"]["cited"]


def test_a_filled_sheet_is_summed_up_and_never_overwritten(checked, store, command, tmp_path):
    path = tmp_path / "sheet.csv"
    assert "may hold ratings" in command("check", store.folder, "--sheet", path, fails=True)
    assert "has no yes or no" in command("check", store.folder, "--rated", path, fails=True)

    def rated(*marks, fails=False):
        rows = sorted(checked[1], key=lambda row: -int(row["id"].rpartition("-")[2]))
        with path.open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, list(rows[0]), delimiter=";")
            writer.writeheader()
            writer.writerows(row | {"right": mark} for row, mark in zip(rows, marks, strict=True))
        return command("check", store.folder, "--rated", path, fails=fails)

    lines = [line.split()[:3] for line in rated("Yes", " TRUE", "n", "").splitlines()]
    assert ["0", "3", "67%"] in lines and ["0.5", "2", "100%"] in lines
    assert "takes yes or no, not 'maybe'" in rated("maybe", "", "", "", fails=True)


def test_it_needs_past_answers(index, command, tmp_path):
    index(reviews=[("asin", "text"), ("LAMP", "Good.")])
    assert "has no past answers" in command("check", tmp_path / "store", fails=True)
