"""Both promises, against a project that the first release makes and runs in this test."""

import csv
import json
from dataclasses import asdict

import pyarrow.parquet as pq
import pytest

from pageqa import Answerer, PageqaError, Query
from tests.dvc.project import TINY, json_lines
from tests.dvc.stored import as_far_as, contents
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


def lasting(answer):
    """The first release's fields, less its wrong `supported` and the note that goes with it."""
    fields = answer if isinstance(answer, dict) else json.loads(json.dumps(asdict(answer)))
    assert {"supported", "notes"} <= fields.keys()
    names = "question answer asin user facts history aspects personalised"
    return {name: fields[name] for name in names.split()}


def stage_names(project):
    return set(project.lock()["stages"])


def test_its_project_and_export_answer_as_they_did_before_and_after_an_upgrade(
    tmp_path, command, monkeypatch
):
    project = first_release_project(tmp_path)
    project.set(**TINY | {"systems": ["bm25", "page", "mine"]})
    (project / "pipeline/models/baselines/mine.py").write_text(OWN_MODEL)
    project.edit("pipeline/models/registry.py", '    "tfmr":', f'{OWN_ENTRY}    "tfmr":')
    project.dvc("repro")
    project.own_pageqa("export", "../model", "--with-evidence")
    held = contents(project.own_pageqa, tmp_path / "model")
    held["answers"] = list(map(lasting, held["answers"]))
    fill_sheet(project)
    project.commit()
    scores, stages = project.json("metrics/Demo/scores.json"), stage_names(project)
    examples = pq.read_table(project / "artifacts/Demo/examples.parquet")
    rows = project.test_set()
    queries = [Query(row["question"], row["asin"], row["user_id"]) for row in rows]

    # Not yet upgraded, the project runs its own code, under this release's API and commands.
    monkeypatch.chdir(project.folder)
    expected = list(map(lasting, Answerer().answer_many(queries)))
    assert [each["answer"] for each in expected] == [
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
    assert list(map(lasting, json_lines(command(*asking, "--json")))) == expected[:1]
    with pytest.raises(PageqaError, match="unknown product"):
        Answerer(system="mine").answer("Is it?", asin="nothing")
    assert list(map(lasting, Answerer("../model").answer_many(queries))) == expected
    for folder in (project.folder, tmp_path / "model"):
        assert as_far_as(contents(command, folder), held) == held

    said = command("upgrade")
    assert "train@Demo-mine-1" in said and "in place of 0.1.0" in said
    assert project.run("git", "status", "--porcelain") == ""
    assert "Run `dvc repro train@Demo-page-1`" in command(*asking, fails=True)

    project.dvc("repro")
    assert stage_names(project) == stages | {"history@Demo"}
    now = project.json("metrics/Demo/scores.json")
    assert {name: {key: now[name][key] for key in scores[name]} for name in scores} == scores
    again = pq.read_table(
        project / "artifacts/Demo/examples.parquet", columns=examples.column_names
    )
    assert again.to_pylist() == examples.to_pylist()
    assert project.table("ratings")["PAGE"]["Fluency"] == "4.0"
    # One training example has no history. The first release gave it a persona, which was a fault.
    for answer in expected + held["answers"]:
        for aspect in answer["aspects"]:
            aspect["share"] = pytest.approx(aspect["share"], abs=0.002)
    assert list(map(lasting, Answerer().answer_many(queries))) == expected
    assert as_far_as(contents(command, project.folder), held) == held
