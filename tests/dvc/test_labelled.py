"""The `pqa` preset from end to end, with tiny random models."""

import json
import shutil

import pytest

from pageqa import Answerer, PageqaError
from pageqa.project.release import create_project
from tests.builders import write_lines
from tests.dvc.project import Project, json_lines
from tests.grounding.stand_ins import write_models
from tests.labelled import write_labelled
from tests.reader.tiny import write_reader


def test_the_preset_builds_its_tables_and_an_export_answers_alike(tmp_path, command, monkeypatch):
    create_project(tmp_path / "project")
    project = Project(tmp_path / "project")
    monkeypatch.chdir(project.folder)
    ranker, nli = write_models(tmp_path / "models")
    command("preset", "pqa", "--source", write_labelled(tmp_path / "data", 80))
    semantic = {"retriever": "semantic", "encoder": ranker}
    project.set(
        systems=["bm25", "grounded"],
        retrieve={"reranker": "../models/ranker", "facts": 2} | semantic,
        grounded={"model": write_reader(tmp_path / "models/reader")},
        evaluate={"faithfulness_model": nli, "resamples": 100},
    )
    project.dvc("repro")

    scores, table = project.json("metrics/PQA/scores.json"), project.table("correctness", "PQA")
    assert scores["always_yes"]["verdict_accuracy"] == 0.5
    assert (table["Grounded"]["Answers"], table["Grounded"]["Answered"]) == ("20", "1.0")
    assert scores["bm25"]["precision_at_full"] == pytest.approx(
        17 / 20 * scores["bm25"]["p_at_1"], abs=1e-3
    )
    assert scores["grounded"]["faithfulness"] == 1
    assert "Grounded" in (project / "metrics/tables/PQA/precision_coverage.svg").read_text()
    assert "correct" in (project / "artifacts/PQA/sheets/answers.csv").read_text().splitlines()[0]

    # The reranker orders the facts in the same way in the pipeline and for new questions.
    rows = project.test_set("PQA")
    asked = [
        {
            "example_id": row["example_id"],
            "question": row["question"],
            "facts": list(row["candidates"]),
        }
        for row in rows
    ]
    batch = write_lines(tmp_path / "asked", asked)
    answers = json_lines(command("answer", "--system", "bm25", "--batch", batch))
    assert [each["facts"] for each in answers] == [list(row["facts"]) for row in rows]
    scored = json.loads(command("score", write_lines(tmp_path / "said", answers), "--json"))
    assert scored["scores"]["p_at_1"]["mean"] == pytest.approx(scores["bm25"]["p_at_1"], abs=1e-3)

    question = {"question": rows[0]["question"], "facts": asked[0]["facts"]}
    before = Answerer().answer(**question)
    command("export", "../export")
    project.set(grounded={"threshold": 1.0})  # It applies at once, with no refitting.
    assert Answerer().answer(**question).abstained
    (tmp_path / "models/ranker/model.safetensors").write_text("other weights")
    with pytest.raises(PageqaError, match="safetensors has changed since grounded was trained"):
        Answerer()
    shutil.rmtree(tmp_path / "models")
    assert Answerer(tmp_path / "export").answer(**question) == before
    assert before.citations
