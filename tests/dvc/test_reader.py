"""The `reader` preset from end to end, on a tiny base model."""

import pytest

from pageqa import Answerer
from pageqa.project.release import create_project
from pipeline.layout import READER_PIPELINE
from tests.dvc.project import Project
from tests.labelled import write_labelled
from tests.reader.tiny import write_base, write_labels
from tests.store.shop import write_tables


@pytest.mark.usefixtures("published_models")
def test_the_preset_trains_a_reader_that_a_store_can_use(tmp_path, command, monkeypatch):
    create_project(tmp_path / "project")
    project = Project(tmp_path / "project")
    monkeypatch.chdir(project.folder)
    for path in project.folder.glob("pipeline/reader_training/written/*"):
        path.write_text(path.read_text().splitlines()[0])
    assert "needs --source" in command("preset", "reader", fails=True)
    data = write_labelled(write_labels(tmp_path / "data"))
    assert f"dvc repro {READER_PIPELINE}" in command("preset", "reader", "--source", data)
    command("deps", "--check")
    base = str(write_base(tmp_path / "base").folder)
    training = {"base": base, "epochs": 3, "frozen_layers": 0, "learning_rate": 0.003}
    project.set(reader={"train": training}, evaluate={"resamples": 100})
    project.dvc("repro", READER_PIPELINE)

    losses = [each["loss"] for each in project.json("metrics/reader/training.json").values()]
    assert losses[-1] < losses[0]
    scores = project.json("metrics/reader/scores.json")
    assert list(scores) == ["labelled", "ePQA"]
    assert (scores["labelled"]["bm25"]["p_at_1"], scores["labelled"]["bm25"]["answered"]) == (1, 1)
    assert (
        scores["labelled"]["frozen_ranker"]["answered"] == scores["labelled"]["reader"]["answered"]
    )
    assert "Frozen entailment" in (project / "metrics/reader/tables/epqa.md").read_text()

    tables = write_tables(tmp_path / "shop", reviews=[("asin", "text"), ("POT", "It has a lid.")])
    own = ["-S", "grounded.model=artifacts/reader/model", "-S", "grounded.threshold=0"]
    command("index", "../store", "--source", tables, *own)
    command("preset", "demo")
    assert not (project / READER_PIPELINE).exists()
    monkeypatch.chdir(tmp_path)
    assert Answerer("store").answer("Is there a lid?", asin="POT").citations
