"""What a program written against the first release can name, it can still name."""

import json
import shlex
import sys

import pytest

from pipeline.config import load_params
from pipeline.params import read_yaml
from pipeline.search.params import SearchParams
from tests.builders import merge
from tests.dvc.project import CHECKOUT, Project
from tests.releases import first_release

DESCRIBE = """
import dataclasses, inspect, json, typer, pageqa
from pageqa.cli import app
from pageqa.commands.listing import Listing
from pipeline.presets import Preset

names = []
for name in pageqa.__all__:
    value = getattr(pageqa, name)
    for method, function in vars(value).items():
        if inspect.isfunction(function) and (method == "__init__" or method[0] != "_"):
            for place, argument in enumerate(inspect.signature(function).parameters.values()):
                where = "keyword" if argument.kind == argument.KEYWORD_ONLY else place
                names.append(f"{name}.{method} {argument.name} {where} {argument.default!r}")
for name, command in typer.main.get_command(app).commands.items():
    for option in command.params:
        names.append(f"pageqa {name} {option.opts} {option.default} {option.required}")
names += [f"pageqa preset {preset}" for preset in Preset]
names += [f"pageqa list {listing}" for listing in Listing]
print(json.dumps(names))
"""


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    return first_release(tmp_path_factory.mktemp("release"))


def test_its_classes_arguments_commands_and_flags_are_all_here(first):
    then = set(json.loads(first.run(sys.executable, "-c", DESCRIBE)))
    now = set(json.loads(Project(CHECKOUT).run(sys.executable, "-c", DESCRIBE)))
    assert {"Answerer.answer_many batch_size keyword 32", "pageqa preset games"} <= then
    # None now stands for `search.default_system`, which is this in a project that does not set it.
    assert SearchParams().default_system == "drem_hgn"
    changed = {name.replace("'drem_hgn'", "None").replace("drem_hgn", "None") for name in then}
    assert changed - now == set()


@pytest.mark.parametrize("pipeline", ["dvc.yaml", "stages/search/dvc.yaml"])
def test_its_stages_have_their_names_commands_and_outputs(first, pipeline):
    now = read_yaml(CHECKOUT / pipeline)["stages"]
    for name, stage in read_yaml(first / pipeline)["stages"].items():
        assert shlex.split(now[name]["cmd"]) == shlex.split(stage["cmd"])
        assert now[name].get("matrix") == stage.get("matrix")
        for key in ("outs", "metrics", "plots"):
            assert [out for out in stage.get(key, []) if out not in now[name][key]] == []


def test_its_params_have_the_same_values(first):
    dump = "from pipeline.config import *; print(load_params(Path('%s')).model_dump_json())"
    path = first / "pipeline/presets/demo.yaml"
    then = json.loads(first.run(sys.executable, "-c", dump % path))
    now = json.loads(load_params(path).model_dump_json())
    added = {
        "retrieve": {"retriever": "bm25", "stemmer": None, "topic_snippets": 0}
        | {"reranker": None, "candidates": 20},
        "data": {"sha256": {}},
        "ingest": {"placeholder_users": []},
        "demo": {"verdicts": False, "hobbyists": 0},
        "split": {"folds": 5, "test_on": "helpful"},
        "history": {"categories": []},
        "model": {"topics_first": False, "normalise_topics": False}
        | {"persona_keys": "scaled", "smooth_gate": True},
        "train": {"patience": None, "min_improvement": 0},
        "evaluate": {"faithfulness_model": None},
    }
    for table, columns in now["tables"].items():  # Only a store reads these.
        if table in ("answers", "reviews", "products"):
            assert {columns.pop(name, None) for name in ("id", "rating", "url")} == {None}
    del now["tables"]["orders"]  # Only search reads these, and it could read no tables before.
    assert now["tables"].pop("between_paths") is None
    del now["tables"]["products"]["category"], now["tables"]["products"]["brand"]
    del now["grounded"], now["llm"]  # Only the systems of those names read them.
    assert now == merge(then, added)
