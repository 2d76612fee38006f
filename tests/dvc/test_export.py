import json
import pickle
import shutil

import pytest
import torch

from pageqa import Answerer, PageqaError, Query
from tests.dvc.project import stages_run
from tests.models.tiny_t5 import write_checkpoint


def queries(project):
    return [Query(row["question"], row["asin"], row["user_id"]) for row in project.test_set()]


def test_an_export_needs_no_project_and_no_pickle(built, pageqa, tmp_path, monkeypatch):
    asked = queries(built)
    expected = Answerer().answer_many(asked)
    pageqa("export", tmp_path / "bare")
    pageqa("export", tmp_path / "whole", "--with-evidence")
    assert "not an empty folder" in pageqa("export", tmp_path / "bare", fails=True)
    names = {path.name for path in (tmp_path / "bare").iterdir()}
    assert names == {"config.json", "vocabulary.json", "weights.safetensors"}

    monkeypatch.chdir(tmp_path)
    shutil.rmtree(built.folder)
    for module, name in [(pickle, "load"), (pickle, "loads"), (torch, "load")]:
        monkeypatch.setattr(module, name, None)
    assert Answerer("whole").answer_many(asked) == expected
    bare, first = Answerer("bare"), expected[0]
    given = bare.answer(first.question, facts=first.facts, history=first.history)
    assert given.answer == first.answer
    with pytest.raises(PageqaError, match="--with-evidence"):
        bare.answer_many(asked)


def test_a_damaged_file_is_refused_by_name(built, pageqa, tmp_path):
    volume = tmp_path / "volume"
    (volume / "lost+found").mkdir(parents=True)
    pageqa("export", volume, "--with-evidence")
    asked = queries(built)[:1]
    for name in ("evidence.sqlite", "weights.safetensors"):
        assert Answerer(volume).answer("Is it?", facts=["It is."]).facts
        with (volume / name).open("r+b") as file:
            file.seek(-2000, 2)
            file.write(bytes(2000))
        with pytest.raises(PageqaError, match=f"{name} does not match its checksum"):
            Answerer(volume).answer_many(asked)


def test_what_a_killed_index_build_left_is_removed(built, pageqa):
    folder = built / "artifacts/Demo/index"
    (folder / "tmp1234").mkdir(parents=True)
    (folder / "0123.sqlite.partial").touch()
    assert pageqa("list", "users")
    assert [path.suffix for path in folder.iterdir() if path.name != "lock"] == [".sqlite"]


def test_page_t5_runs_through_the_stages_and_exports_whole(built, pageqa, tmp_path):
    checkpoint = write_checkpoint(tmp_path / "t5")
    built.set(
        systems=["page", "page_t5"],
        model={"checkpoint": checkpoint},
        finetune={"max_steps": 2, "batch_size": 2, "precision": "fp32"},
    )
    assert "train@Demo-page-1" not in stages_run(built.dvc("repro"))
    assert "PAGE-T5" in built.table("generation")
    assert "constant" in " ".join(built.table("contrasts_t5")).lower()

    pageqa("export", tmp_path / "model", "--system", "page_t5", "--with-evidence")
    shutil.rmtree(checkpoint)
    assert str(tmp_path) not in json.dumps(built.json(tmp_path / "model/config.json"))
    found, generated = (
        Answerer(tmp_path / "model").answer_many(queries(built)),
        built.answers("page_t5"),
    )
    assert [each.answer for each in found] == [generated[r["example_id"]] for r in built.test_set()]
