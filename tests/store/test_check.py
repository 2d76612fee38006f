import csv
import json

import pytest

from pipeline.reader.stored import SHIPPED, StoredReader
from tests.store.shop import read_sheet, write_tables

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
    return list(map(json.loads, output.splitlines())), read_sheet(tmp_path / "sheet.csv")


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


def test_a_filled_sheet_is_summed_up(checked, store, command, tmp_path):
    path = tmp_path / "sheet.csv"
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


@pytest.fixture
def check_list(index, command, folder, tmp_path, monkeypatch):
    """Of a store with no past answers. Gives the output, and the sheet's rows by question."""
    monkeypatch.chdir(tmp_path)
    index(reviews=[("asin", "id", "text"), ("007", "1", "The cable is long.")])
    (tmp_path / "list.txt").write_text("Is the cable long?\n\nis the cable long\nIs it dimmable?")

    def run(*options):
        said = command("check", folder, "--questions", "list.txt", "--asin", "007", *options)
        return said, {row["question"]: row for row in read_sheet(tmp_path / "check.csv")}

    return run


def test_a_rating_holds_until_its_answer_changes(check_list, index, tmp_path):
    cable, dimming = check_list()[1].values()
    assert (cable["product"], cable["shown"], dimming["shown"]) == ("'007", "yes", "no")
    write_tables(tmp_path, check=[list(cable), (cable | {"right": "Y"}).values(), dimming.values()])
    rated = (tmp_path / "check.csv").read_bytes()

    index(faq=[("question", "answer"), ("Is it dimmable?", "No.")])
    said, rows = check_list()
    assert "Newly answered: 1" in said and "keep their rating: 1. To rate: 1" in said
    assert [row["right"] for row in rows.values()] == ["yes", ""]
    assert (tmp_path / "check.001.csv").read_bytes() == rated

    index(faq=[("question", "answer"), ("Is the cable long?", "Two metres.")])
    for _ in range(2):  # It is shown until the new answer is rated.
        row = check_list()[1]["Is the cable long?"]
        assert (row["change"], row["right"]) == ("was right, has changed", "")
        assert row["earlier answer"] == cable["answer"]


def test_a_sheet_of_version_1_gives_its_ratings(check_list, command, folder, tmp_path):
    answer = check_list()[1]["Is the cable long?"]["answer"]
    header = ("id", "product", "question", "answer", "cited", "customers answered", "right")
    cable = ("check-v1-1-95", "007", "Is the cable long?", answer, "", "", "no")
    dimming = ("check-v1-2-90", "007", "Is it dimmable?", "Yes.", "", "", "yes")
    write_tables(tmp_path, old=[header, cable, dimming])
    assert '"rated": 2' in command("check", folder, "--rated", "old.csv", "--json")
    said, rows = check_list("--earlier", "old.csv")
    assert rows["Is the cable long?"]["right"] == "no"
    assert "Was right, now declined: 1\n  007: Is it dimmable?" in said


def test_a_list_names_known_products(check_list, command, folder, tmp_path):
    def refusal(*options):
        return command("check", folder, *options, fails=True)

    assert "has no past answers" in refusal()
    assert "names no products" in refusal("--questions", "list.txt")
    write_tables(tmp_path, table=[("asin", "question"), ("007", "Why?"), ("FAN", "Why?")])
    assert "table.csv:3: unknown product 'FAN'" in refusal("--questions", "table.csv")
