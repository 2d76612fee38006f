"""The ratings here are made up, to check the arithmetic."""

import csv
from itertools import pairwise

import pandas as pd
import pytest

from pipeline.ratings.forms import ANSWERS, SURVEY, Item, answer_items, write_sheet
from pipeline.ratings.params import RatingsParams
from pipeline.ratings.reading import read_sheet
from pipeline.ratings.summary import fleiss_kappa, summarise

PARAMS = RatingsParams(systems=["tfmr", "kobe", "page"], examples=8, survey_examples=1)
FORMULAS = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "a;=1+1"]


def sheet_rows(tmp_path, answer_of):
    ids = list(map(str, range(12)))
    examples = pd.DataFrame({"example_id": ids, "question_id": [int(id) // 2 for id in ids]})
    examples = examples.assign(split="test", question="Q", answer=[f"R{id}" for id in ids])
    examples = examples.assign(facts=[["F"]] * 12, history=[[]] * 4 + [["H"]] * 8)
    scored = pd.DataFrame(
        [(system, id, answer_of(system, int(id))) for system in ("tfmr", "page") for id in ids],
        columns=["system", "example_id", "answer"],
    )
    items = answer_items("Demo", examples, scored, PARAMS)
    write_sheet(tmp_path / "blank.csv", ANSWERS, items)
    with (tmp_path / "blank.csv").open(encoding="utf-8-sig", newline="") as file:
        return items, list(csv.DictReader(file))


def test_a_sheet_is_blank_blind_and_shuffled(tmp_path):
    items, rows = sheet_rows(tmp_path, lambda system, id: f"{system == 'page'} {id}")
    assert len(rows) == 16
    assert all(row["history"] for row in rows)
    for row in rows:
        system_mark, example = row["answer"].split()[0], int(row["reference"][1:])
        # Examples 0 and 1 share a question, as do 2 and 3, and so on.
        other_example = example + 1 if example % 2 == 0 else example - 1
        assert row["answers_to_others"] == f"• {system_mark} {other_example}"
    assert read_sheet(tmp_path / "blank.csv") == {}
    assert not any(name in str(rows).lower() for name in ("page", "tfmr"))
    systems = {item.id: item.system for item in items}
    order = [systems[row["id"]] for row in rows]
    changes = sum(one != other for one, other in pairwise(order))
    assert 3 <= changes < 15


def test_no_cell_runs_as_a_formula_and_systems_that_agree_share_a_row(tmp_path):
    _, rows = sheet_rows(tmp_path, lambda system, id: FORMULAS[id % 6])
    assert len(rows) == 8
    assert {row["answer"] for row in rows} == {f"'{text}" for text in FORMULAS[:5]} | {"a;=1+1"}
    assert '"a;=1+1"' in (tmp_path / "blank.csv").read_text(encoding="utf-8")


def test_fleiss_kappa_by_hand():
    # Pairs agree in 1, 1/3, 1 and 1/3 of cases. Each rating has half of the total.
    assert fleiss_kappa([[1, 1, 1], [1, 1, 2], [2, 2, 2], [1, 2, 2], [5]]) == pytest.approx(
        1 / 3, abs=1e-4
    )
    assert (fleiss_kappa([[1, 1], [2, 2, 2]]), fleiss_kappa([[1, 2], [2, 1]])) == (1, -1)
    assert fleiss_kappa([[1], [2]]) is fleiss_kappa([[3, 3]]) is None


def test_means_count_each_answer_once_and_outdated_rows_are_reported():
    a, b, old = (ANSWERS.id_of("Demo", text) for text in ("a", "b", "old"))
    items = [Item(a, [], "page"), Item(b, [], "page"), Item(b, [], "kobe"), Item("c", [], "tfmr")]
    sheets = [
        {a: {"fluency": 5, "persona": 1}, b: {"fluency": 2}, old: {"fluency": 1}},
        {a: {"fluency": 3, "persona": 0}},
        {ANSWERS.id_of("Other", "a"): {"fluency": 1}},
    ]
    found = summarise("Demo", sheets, items, [])["answers"]
    assert found["systems"] == {
        "page": {"rated": 2, "fluency": 3, "persona": 0.5},
        "kobe": {"rated": 1, "fluency": 2},
        "tfmr": {"rated": 0},
    }
    assert (found["raters"], found["rated"], found["outdated"]) == (2, 2, 1)


def test_figure_1s_shares():
    def labels(*values):
        return dict(zip(SURVEY.scales, values, strict=False))

    sheets = [{"a": labels(1, 1, 1), "b": labels(0, 0, 0), "c": labels(1)}, {"a": labels(1, 1, 0)}]
    found = summarise("Demo", sheets, [], [Item(id, []) for id in "abc"])["survey"]
    assert (found["rated"], found["complete"]) == (3, 2)
    assert found["shares"] == {
        "subjective": {"none": 0, "experience": 0.25, "aspect": 0, "both": 0.25},
        "objective": {"none": 0.5, "experience": 0, "aspect": 0, "both": 0},
    }
