import re
from pathlib import Path

import pytest
from typer.testing import CliRunner

from pageqa.cli import app
from pipeline.config import load_params
from pipeline.decoding.params import DecodeSettings
from pipeline.errors import PageqaError
from pipeline.left_out_params import LEFT_OUT
from pipeline.models.params import ModelSettings
from pipeline.params import load_section
from pipeline.presets import DEMO_PARAMS, Preset, apply_preset
from pipeline.search.params import SearchParams
from pipeline.search.registry import SYSTEMS as SEARCH_SYSTEMS
from pipeline.training.params import TrainSettings

DEMO = DEMO_PARAMS.read_text(encoding="utf-8")


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("params.yaml").write_text(DEMO, encoding="utf-8")
    return Path("params.yaml")


def pageqa(*arguments):
    return CliRunner().invoke(app, arguments)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("num_topics:", "num_topic:", "model.num_topic: unknown param"),
        ("chunk:", "chunks:", "chunks: unknown param"),
        ("  by: question\n", "", "split.by: missing"),
        ("num_topics: 10", "num_topics: 0", "model.num_topics: .*greater than or equal to 1"),
        ("num_topics: 10", "num_topics: true", "model.num_topics: .*number"),
        ("num_topics: 10", "num_topics: 2.5", "model.num_topics: .*integer"),
        ("clip_norm: 1.0", "clip_norm: 1,5", "train.clip_norm: .*not '1,5'"),
        ("clip_norm: 1.0", "clip_norm: .inf", "train.clip_norm: .*finite"),
        ("heads: 2", "heads: 5", r"model.heads \(5\) must divide"),
        ("min_tokens: 1", "min_tokens: 999", r"decode.min_tokens \(999\) exceeds"),
        ("release: 2018", "release: 2019", "data.release: .*2014, 2018 or 2023"),
        ("[Demo]", "['a; rm x']", "categories.0: .*: a_rm_x"),
        ("[Demo]", "[Demo, Demo]", "categories: Demo is listed twice"),
        ("seeds: [1]", "seeds: [1, 1]", "seeds: 1 is listed twice"),
        ("seeds: [1]", "seeds: [true]", "seeds.0: .*integer"),
        ("\n  epochs: 2", "\n  seed: 2\n  epochs: 2", "train: has no `seed`. List it in `seeds`"),
        ("format_version: 1", "format_version: 2", "needs a newer pageqa"),
        ("  release:", "\trelease:", r"params.yaml:\d+: not valid YAML"),
        ("  heads: 2", "  heads: 2\n  heads: 4", r"params.yaml:\d+: .*duplicate key"),
        ("[Demo]", "[" * 5000, "over the limit of 200 opening brackets"),
        ("[Demo]", "\n" + "- " * 5000, "nested too deeply"),
        ("[Demo]", "#" * 200_000, "over the limit"),
        (DEMO, "", "must hold"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_param_is_refused_by_name(path, old, new, message):
    assert old in DEMO
    path.write_text(DEMO.replace(old, new), encoding="utf-8")
    with pytest.raises(PageqaError, match=message):
        load_params()


@pytest.mark.parametrize("spelling", ["1e-05", "'1e-05'", "0.00001"])
def test_a_small_rate_is_a_number_however_dvc_writes_it(path, spelling):
    path.write_text(DEMO.replace("clip_norm: 1.0", f"clip_norm: {spelling}"), encoding="utf-8")
    assert load_params().train.clip_norm == 1e-5


def test_quoted_numbers_read_the_same(path):
    path.write_text(re.sub(r"(?m): ([\d.]+)$", r": '\1'", DEMO), encoding="utf-8")
    quoted, plain = (
        params.model_copy(update={"search": SearchParams(**params.search)})
        for params in (load_params(), load_params(DEMO_PARAMS))
    )
    assert quoted == plain


def test_a_file_saved_on_windows_reads_the_same(path):
    path.write_text(DEMO, encoding="utf-8-sig", newline="\r\n")
    assert load_params() == load_params(DEMO_PARAMS)


def test_presets_keep_comments_and_can_be_undone(path):
    path.write_text(DEMO.replace("heads: 2", "heads: 2 # mine"), encoding="utf-8")
    before = path.read_text(encoding="utf-8")
    assert pageqa("preset", "games", "--source", ".").exit_code == 0
    games = load_params()
    assert (games.categories, games.data.source) == (["Video_Games"], ".")
    assert (games.split.test, games.split.valid, games.split.train_on) == (
        600,
        200,
        "not_downvoted",
    )
    assert path.read_text(encoding="utf-8").count("#") == before.count("#")
    pageqa("preset", "demo")
    assert path.read_text(encoding="utf-8") == before


def test_the_paper_preset_has_the_settings_of_section_5_4(path):
    pageqa("preset", "paper")
    paper = load_params()
    assert paper.categories == ["Electronics", "Home_and_Kitchen", "Sports_and_Outdoors"]
    assert (paper.split.valid, paper.split.test, paper.vectorize.min_count) == (1000, 2000, 1)
    assert paper.model == ModelSettings(**LEFT_OUT["model"], pointer_attention="additive")
    assert (paper.retrieve.stemmer, paper.retrieve.topic_snippets) == (None, 0)
    assert paper.ratings.survey_examples == 100
    assert {"Books", *paper.categories} < set(paper.history.categories)
    assert (paper.train, paper.decode) == (TrainSettings(min_improvement=0), DecodeSettings())


def test_bad_commands_change_nothing(path):
    for arguments, message in [
        (["preset", "games", "--source", "nowhere"], "neither a folder nor"),
        (["init", "."], "not an empty folder"),
    ]:
        result = pageqa(*arguments)
        assert (result.exit_code, message in result.output) == (1, True)
    assert [file.read_text(encoding="utf-8") for file in Path().iterdir()] == [DEMO]


def test_a_preset_keeps_the_column_mapping(tmp_path):
    path = tmp_path / "params.yaml"
    path.write_text(DEMO_PARAMS.read_text().replace("asin: asin", "asin: SKU"))
    apply_preset(path, Preset.GAMES)
    assert load_params(path).tables.answers.asin == "SKU"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("dimension:", "dimensions:", "search.model.dimensions: unknown param"),
        ("[ql,", "[q1,", "search.systems: unknown system q1. Choose from ql,"),
        ("test_share: 0.3", "test_share: 30", "search.benchmark.test_share: .*less than 1"),
        ("window: 3", "window: true", "search.model.window: .*number"),
        ("b: [0.25,", "b: [0,25,", "search.lexical.b.1: .*not 25"),
        ("k: [0.5,", "k: [true,", "search.lexical.k: .*number"),
    ],
)
def test_a_bad_search_param_is_refused_by_name(path, old, new, message):
    path.write_text(DEMO.replace(old, new), encoding="utf-8")
    with pytest.raises(PageqaError, match=f"params.yaml: {message}"):
        load_section("search", SearchParams)


def test_search_defaults_to_the_papers_settings(path):
    path.write_text(DEMO.partition("\nsearch:")[0], encoding="utf-8")
    left_out = load_section("search", SearchParams)
    assert left_out == SearchParams(**LEFT_OUT["search"])
    assert "hybrid" in set(SearchParams().systems) - set(left_out.systems)
    for preset in ("magazines", "cell-phones", "search-paper"):
        assert pageqa("preset", preset).exit_code == 0
        search = load_section("search", SearchParams)
    assert search.train == SearchParams().train.model_copy(update={"batch_size": 64})
    for section in ("lexical", "lambdamart", "model", "evaluate"):
        assert getattr(search, section) == getattr(SearchParams(), section)
    assert load_params().categories[1] == "Health_and_Personal_Care"


def test_a_search_param_reruns_only_the_systems_that_read_it():
    before = SEARCH_SYSTEMS.recipes(SearchParams().model_dump())
    after = SEARCH_SYSTEMS.recipes(SearchParams(model={"heads": 1}).model_dump())
    changed = [recipe.name for recipe in after if recipe not in before]
    assert changed == ["zam", "drem_hgn", "drem_hgn_no_category"]
