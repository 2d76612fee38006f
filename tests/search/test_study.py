import csv
import json

import numpy as np
import pytest
from typer.testing import CliRunner

from pageqa.cli import app
from pipeline.errors import PageqaError
from pipeline.ratings.forms import EXPLANATIONS, write_sheet
from pipeline.ratings.reading import read_sheet, read_sheets
from pipeline.search.study.crowd import read_votes
from pipeline.search.study.features import FAMILIES
from pipeline.search.study.predictor import cross_validate
from pipeline.search.study.preferences import preferences
from pipeline.search.study.sheets import sheet_item, summarise_study
from pipeline.search.study.tables import predictor_table, preference_table

VOTES = """\
,DREM-HGN,,,DREM,,
Input.sample_id,Usefulness,information-relevance,satisfaction,Usefulness,information-relevance,satisfaction
one,1,0,1,0,1,1
two,0,0,0,1,0,0
one,1,1,0,0,1,0
"""
EXISTENCE = FAMILIES.index("existence")


def made_up_cases(count):
    features = np.random.default_rng(0).random((count, 2, len(FAMILIES))).tolist()
    return [
        {
            "query": "=1+1",
            "product": f"Product {number}",
            "earlier": [],
            "groups": {
                "drem_hgn": {"sentences": ["A share."], "features": shares},
                "drem": {"sentences": ["A path."], "features": paths},
            },
        }
        for number, (shares, paths) in enumerate(features)
    ]


def fill(path, cases, choose):
    write_sheet(blank := path.with_suffix(".md"), EXPLANATIONS, [sheet_item("C", c) for c in cases])
    with blank.open(encoding="utf-8-sig") as file:
        rows = [row | choose(row) for row in csv.DictReader(file)]
    with path.open("w", encoding="utf-8") as file:
        writer = csv.DictWriter(file, rows[0], delimiter=";")
        writer.writeheader()
        writer.writerows(rows)
    return rows


def test_preferences_match_values_worked_by_hand():
    found = preferences([[1, 1, 1], [1, 3, 2], [2, 2, 0], [1, 1, 3], [1, 0, 0]])
    assert found["wins"] == {"drem_hgn": 3, "drem": 1, "tie": 1}
    assert found["majority"] == {"drem_hgn": 2, "drem": 1, "both": 1, "neither": 1}
    assert found["p"] == 10 / 16
    agreed, chance = (1 + 0 + 1 / 3 + 1 / 3 + 1 / 3) / 5, (7**2 + 3**2 + 2**2 + 3**2) / 15**2
    assert found["kappa"] == pytest.approx((agreed - chance) / (1 - chance), abs=1e-4)


@pytest.mark.parametrize(
    "resave",
    [
        str,
        lambda text: "\ufeffResults\n\n" + text.replace(",", ";").replace("\n", "\r\n") + ";;;;;;",
        lambda text: text.replace(",", "\t").replace("1", "TRUE").replace("0", "0.0").upper(),
    ],
)
def test_the_crowds_votes_are_read_however_they_were_saved(tmp_path, resave):
    (tmp_path / "votes.csv").write_text(resave(VOTES), encoding="utf-8")
    assert read_votes(tmp_path / "votes.csv") == {
        "informativeness": {"one": [2, 3], "two": [0]},
        "usefulness": {"one": [1, 1], "two": [2]},
        "satisfaction": {"one": [3, 0], "two": [0]},
    }


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("DREM-HGN", "Other", "no header row that names DREM-HGN and DREM"),
        ("satisfaction,U", "mood,U", "the second header row must have"),
        ("two,0", "two,7", "row 4, usefulness: '7' is not yes or no"),
        ("two,0,0,0,1,0,0", "two,0,0", "row 4, informativeness: '' is not"),
        ("two,", "two,0,1,", "row 4 has more cells"),
        ("two", "", "row 4 has no Input.sample_id"),
        (VOTES[VOTES.index("one") :], "", "holds no votes"),
    ],
)
def test_a_fault_in_the_votes_is_named(tmp_path, old, new, message):
    (tmp_path / "votes.csv").write_text(VOTES.replace(old, new))
    with pytest.raises(PageqaError, match=message):
        read_votes(tmp_path / "votes.csv")


def test_the_command_prints_a_table_or_json(tmp_path):
    (path := tmp_path / "votes.csv").write_text(VOTES)
    found = json.loads(CliRunner().invoke(app, ["study", str(path), "--json"]).stdout)
    assert found["usefulness"]["wins"] == {"drem_hgn": 1, "drem": 1, "tie": 0}
    assert "| Usefulness " in CliRunner().invoke(app, ["study", str(path)]).stdout
    missing = CliRunner().invoke(app, ["study", "nowhere.csv"])
    assert (missing.exit_code, "nowhere.csv" in missing.output) == (1, True)


def test_a_blind_sheet_comes_back_as_votes_for_the_right_model(tmp_path):
    def choose(row):
        shares, paths = ("Group A", "b") if "share" in row["group_a"] else ("B", "a")
        return {"informativeness": shares, "usefulness": paths, "satisfaction": "None"}

    cases = made_up_cases(20)
    rows = fill(tmp_path / "first.csv", cases, choose)
    assert 4 < sum("share" in row["group_a"] for row in rows) < 16
    assert "drem" not in str(rows).lower()
    assert rows[0]["query"] == "'=1+1"
    fill(tmp_path / "second.csv", cases, lambda row: {"informativeness": "both"})
    found = summarise_study("C", cases[1:], read_sheets(tmp_path))
    assert (found["raters"], found["rated"], found["outdated"]) == (2, 19, 1)
    wins = [list(aspect["wins"].values()) for aspect in found["aspects"].values()]
    assert wins == [[19, 0, 0], [0, 19, 0], [0, 0, 19]]

    fill(tmp_path / "third.csv", cases, lambda row: {"usefulness": "1"})
    with pytest.raises(PageqaError, match="'1' is not A, B, both or neither"):
        read_sheet(tmp_path / "third.csv")


def test_without_ratings_the_tables_say_so():
    aspects = summarise_study("C", made_up_cases(3), [])["aspects"]
    for table in (preference_table("Title", aspects), predictor_table("C", aspects)):
        assert {cell for row in table.rows for cell in row[1:]} == {"not rated"}


def test_the_predictor_finds_a_planted_preference_and_its_cause(tmp_path):
    cases = made_up_cases(101)

    def choose(row):
        groups = cases[int(row["product"].split()[1])]["groups"]
        lead = groups["drem_hgn"]["features"][EXISTENCE] - groups["drem"]["features"][EXISTENCE]
        better = "A" if (lead > 0) == ("share" in row["group_a"]) else "B"
        return {"usefulness": better if abs(lead) > 0.05 else "both"}

    fill(tmp_path / "planted.csv", cases, choose)
    aspects = summarise_study("C", cases, read_sheets(tmp_path))["aspects"]
    found = aspects["usefulness"]["predictor"]
    assert found["accuracy"] > found["commonest"] + 0.15
    assert found["accuracy"] + found["type_1"] + found["type_2"] == pytest.approx(1, abs=1e-3)
    assert found["importance"]["existence"] > 0.5
    assert predictor_table("C", aspects).rows[0][2].value == 100 * found["accuracy"]


def test_the_predictor_learns_nothing_from_noise():
    """It would, if a case's two orders fell in different folds: ties would give them away."""
    rng = np.random.default_rng(1)
    features = rng.random((101, 1, len(FAMILIES))).repeat(2, axis=1)
    assert cross_validate(features, rng.choice([-1, 0, 0, 1], 101))["accuracy"] < 0.6
    assert cross_validate(features[:24], [1] * 24) is None
    assert cross_validate(features[:25], [0] * 25)["accuracy"] == 1
