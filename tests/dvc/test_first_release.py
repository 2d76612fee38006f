"""Both promises, against a project that the first release makes and runs in this test."""

import csv
import json
from dataclasses import asdict

import pytest

from pageqa import Answerer, PageqaError, Query
from pipeline.params import read_yaml
from tests.dvc.project import TINY, json_lines
from tests.releases import first_release_project

# As the first release's docs said to add a system.
OWN_MODEL = "from pipeline.models.baselines.s2sar import S2sar\n\nclass Mine(S2sar): ...\n"
OWN_ENTRY = '    "mine": System("Mine", Architecture("baselines.mine.Mine")),\n'


def fill_sheet(project):
    with (project / "artifacts/Demo/sheets/answers.csv").open(encoding="utf-8-sig") as blank:
        rows = [row | {"fluency": "4"} for row in csv.DictReader(blank)]
    with (project / "ratings/one.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)


def stage_names(project):
    return set(read_yaml(project / "dvc.lock")["stages"])


def test_its_project_and_export_answer_as_they_did_before_and_after_an_upgrade(
    tmp_path, command, monkeypatch
):
    project = first_release_project(tmp_path)
    project.set(**TINY | {"systems": ["bm25", "page", "mine"]})
    (project / "pipeline/models/baselines/mine.py").write_text(OWN_MODEL)
    project.edit("pipeline/models/registry.py", '    "tfmr":', f'{OWN_ENTRY}    "tfmr":')
    project.dvc("repro")
    project.run("python", "-m", "pageqa", "export", "../model", "--with-evidence")
    fill_sheet(project)
    project.commit()
    scores, stages = project.json("metrics/Demo/scores.json"), stage_names(project)
    examples = (project / "artifacts/Demo/examples.parquet").read_bytes()
    rows = project.test_set()
    queries = [Query(row["question"], row["asin"], row["user_id"]) for row in rows]

    # Not yet upgraded, the project runs its own code, under this release's API and commands.
    monkeypatch.chdir(project.folder)
    expected = Answerer().answer_many(queries)
    assert [each.answer for each in expected] == [
        project.answers("page")[row["example_id"]] for row in rows
    ]
    asking = (
        "answer",
        rows[0]["question"],
        "--asin",
        rows[0]["asin"],
        "--user",
        rows[0]["user_id"],
    )
    assert json_lines(command(*asking, "--json")) == [json.loads(json.dumps(asdict(expected[0])))]
    with pytest.raises(PageqaError, match="unknown product"):
        Answerer(system="mine").answer("Is it?", asin="nothing")
    assert Answerer("../model").answer_many(queries) == expected

    said = command("upgrade")
    assert "train@Demo-mine-1" in said and "in place of 0.1.0" in said
    assert project.run("git", "status", "--porcelain") == ""
    assert "Run `dvc repro train@Demo-page-1`" in command(*asking, fails=True)

    project.dvc("repro")
    assert stage_names(project) == stages
    assert project.json("metrics/Demo/scores.json") == scores
    assert (project / "artifacts/Demo/examples.parquet").read_bytes() == examples
    assert project.table("ratings")["PAGE"]["Fluency"] == "4.0"
    assert Answerer().answer_many(queries) == expected
