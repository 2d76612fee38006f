"""What a program written against the latest release can name, it can still name."""

import json
import shlex
import sys

import pytest
from ruamel.yaml import YAML

from pipeline.config import load_params
from pipeline.params import load_section, read_yaml
from pipeline.search.params import SearchParams
from tests.builders import merge
from tests.dvc.project import CHECKOUT, Project, json_lines

pytestmark = pytest.mark.slow

DESCRIBE = """
import dataclasses, inspect, json, typer, pageqa
from pageqa.cli import app
from pipeline.presets import Preset

names = []
for name in pageqa.__all__:
    value = getattr(pageqa, name)
    names.append(name)
    if dataclasses.is_dataclass(value):
        names += [f"{name}.{field.name}" for field in dataclasses.fields(value)]
    for method, function in vars(value).items():
        if inspect.isfunction(function) and (method == "__init__" or method[0] != "_"):
            for place, argument in enumerate(inspect.signature(function).parameters.values()):
                where = "keyword" if argument.kind == argument.KEYWORD_ONLY else place
                names.append(f"{name}.{method} {argument.name} {where} {argument.default!r}")
for name, command in typer.main.get_command(app).commands.items():
    for option in command.params:
        names.append(f"pageqa {name} {option.opts} {option.default} {option.required}")
names += [f"pageqa preset {preset}" for preset in Preset]
list_items = next(each.callback for each in app.registered_commands if each.name == "list")
names += [f"pageqa list {listing}" for listing in list_items.__annotations__["what"]]
print(json.dumps(names))
"""
LOAD = """
import json, pathlib, sys
from pipeline.config import load_params
from pipeline.search.params import SearchParams

for path in sys.argv[1:]:
    params = load_params(pathlib.Path(path)).model_dump()
    print(json.dumps(params | {"search": SearchParams(**params["search"]).model_dump()}))
"""
CITED_COLUMNS = [
    *("tables.answers.id", "tables.answers.url", "tables.products.url"),
    *("tables.reviews.id", "tables.reviews.rating", "tables.reviews.url"),
]
SHOP_COLUMNS = {
    "answers": ["status"],
    "reviews": ["title", "pros", "cons", "variant", "reply", "status"],
    "products": ["parent_asin", "sku", "variant", "status"],
}
MAY_BE_LEFT_OUT = """
    tables facts finetune search grounded llm history.categories demo.verdicts demo.hobbyists
    data.sha256 ingest.placeholder_users split.test_on split.folds evaluate.faithfulness_model
    retrieve.stemmer retrieve.topic_snippets retrieve.retriever retrieve.reranker
    retrieve.candidates
"""


@pytest.fixture
def latest(project_of):
    return project_of("0.2.0")


def test_its_classes_arguments_commands_and_flags_are_all_here(latest):
    then = set(json.loads(latest.run(sys.executable, "-c", DESCRIBE)))
    now = set(json.loads(Project(CHECKOUT).run(sys.executable, "-c", DESCRIBE)))
    assert {"Answerer.answer_many batch_size keyword 32", "pageqa preset pqa"} <= then
    assert then - now == set()


@pytest.mark.parametrize("pipeline", ["dvc.yaml", "stages/search/dvc.yaml"])
def test_its_stages_have_their_names_commands_and_outputs(latest, pipeline):
    now = read_yaml(CHECKOUT / pipeline)["stages"]
    for name, stage in read_yaml(latest / pipeline)["stages"].items():
        assert shlex.split(now[name]["cmd"]) == shlex.split(stage["cmd"])
        assert now[name].get("matrix") == stage.get("matrix")
        for key in ("outs", "metrics", "plots"):
            assert [out for out in stage.get(key, []) if out not in now[name][key]] == []


def flat(values, prefix=""):
    pairs = {}
    for key, value in values.items():
        pairs |= (
            flat(value, f"{prefix}{key}.") if isinstance(value, dict) else {prefix + key: value}
        )
    return pairs


def test_its_params_have_the_same_values_whether_given_or_left_out(latest, tmp_path):
    least = read_yaml(latest / "params.yaml")
    for key in MAY_BE_LEFT_OUT.split():
        section, _, name = key.rpartition(".")
        del (least[section] if section else least)[name]
    least.update({section: {} for section in ("model", "train", "decode", "run")})
    YAML().dump(least, tmp_path / "least.yaml")
    paths = [latest / "params.yaml", tmp_path / "least.yaml"]
    loaded = json_lines(latest.run(sys.executable, "-c", LOAD, *paths))
    for path, then in zip(paths, loaded, strict=True):
        now = load_params(path).model_dump()
        now["search"] = load_section("search", SearchParams, path).model_dump()
        # These columns went unread, and now give a project's citations their details.
        cited = {key: key.rpartition(".")[2] for key in CITED_COLUMNS}
        # The reader replaced the models that the other keys set up, and has its own threshold.
        then["grounded"] = {"topics": then["grounded"]["topics"], "threshold": None}
        assert {key: flat(now)[key] for key in flat(then)} == flat(then) | cited
    # A stage reads its own sections, and not the whole file.
    for key in ("demo", "retrieve", "model", "train"):
        section = getattr(load_params(path), key)
        assert load_section(key, type(section), path) == section


def test_the_first_releases_params_have_the_same_values(project_of):
    first = project_of("0.1.0")
    dump = "from pipeline.config import *; print(load_params(Path('%s')).model_dump_json())"
    path = first / "pipeline/presets/demo.yaml"
    then = json.loads(first.run(sys.executable, "-c", dump % path))
    now = json.loads(load_params(path).model_dump_json())
    assert load_section("search", SearchParams, path).default_system == "drem_hgn"
    assert flat(then.pop("search")).items() <= flat(now.pop("search")).items()
    added = {
        "retrieve": {"retriever": "bm25", "stemmer": None, "topic_snippets": 0}
        | {"reranker": None, "candidates": 20},
        "data": {"sha256": {}},
        "ingest": {"placeholder_users": []},
        "demo": {"verdicts": False, "hobbyists": 0},
        "split": {"folds": 5, "test_on": "helpful"},
        "history": {"categories": [], "other_products_only": False},
        "vectorize": {"facts": None},
        "one_seed": [],
        "model": {"topics_first": False, "normalise_topics": False}
        | {"persona_keys": "scaled", "smooth_gate": True},
        "train": {"patience": None, "min_improvement": 0},
        "evaluate": {"faithfulness_model": None, "subject": None, "baselines": []},
    }
    for _, table, column in (key.split(".") for key in CITED_COLUMNS):
        assert now["tables"][table].pop(column) == column
    del now["tables"]["orders"]  # Only search reads these, and it could read no tables before.
    del now["tables"]["faq"], now["tables"]["synonyms"]  # Only a store reads these.
    assert now["tables"].pop("between_paths") is None
    del now["tables"]["products"]["category"], now["tables"]["products"]["brand"]
    assert now["tables"].pop("statuses") == {}
    for table, columns in SHOP_COLUMNS.items():
        assert [now["tables"][table].pop(column) for column in columns] == columns
    del now["grounded"], now["llm"], now["reader"]  # Only what has such a name reads them.
    del now["guided"], now["causal_lm"]
    del now["retrieve"]["encoder"]  # Only the `semantic` retriever reads it.
    assert now == merge(then, added)
