"""`export-v1` is a tiny PAGE from generated data, as format 1 stores it. Never rewrite it."""

import json
import shutil
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

from pageqa import Answerer, PageqaError
from pageqa.cli import app
from tests.builders import write_lines

STORED = Path(__file__).with_name("export-v1")


def test_a_format_1_export_answers_as_it_did():
    answerer = Answerer(STORED)
    for line in STORED.with_suffix(".answers.jsonl").read_text().splitlines():
        then = json.loads(line)
        now = asdict(answerer.answer(then["question"], asin=then["asin"], user=then["user"]))
        for key in ("answer", "facts", "history"):
            assert now[key] == then[key]
        assert now["aspects"][0] == then["aspects"][0] | {
            "share": pytest.approx(then["aspects"][0]["share"], abs=0.002)
        }


@pytest.mark.parametrize(
    ("name", "edit", "message"),
    [
        ("config.json", (b'"format_version": 1', b'"format_version": 4'), "needs a newer pageqa"),
        ("config.json", (b"format_version", b"model_type"), "has no format_version"),
        ("config.json", (b'"page"', b'"os.system"'), "unknown system"),
        ("config.json", (b'"beam_size": 2', b'"beam_size": 0'), r"decode\.beam_size"),
        ("config.json", (b'"hidden_size": 8', b'"hidden_size": 4'), "not from one run"),
        ("config.json", (b"}", b""), "not valid JSON"),
        ("vocabulary.json", (b"[", b""), "damaged"),
        ("weights.safetensors", (b"dtype", b"dt"), "damaged"),
        ("evidence.sqlite", (b"SQLite", b"sqlite"), "damaged"),
    ],
)
def test_a_damaged_or_newer_export_says_so(tmp_path, name, edit, message):
    path = shutil.copytree(STORED, tmp_path / "model") / name
    path.write_bytes(path.read_bytes().replace(*edit))
    with pytest.raises(PageqaError, match=message):
        Answerer(path.parent).answer("Is it?", asin="B000000008")


def test_an_export_holds_one_system():
    with pytest.raises(PageqaError, match="holds the system page, and not tfmr"):
        Answerer(STORED, system="tfmr")


def test_an_ascii_terminal_and_ids_saved_as_floats_are_no_obstacle(tmp_path):
    def ask(*arguments):
        command = ["answer", "--model", str(STORED), *arguments]
        return CliRunner(charset="ascii").invoke(app, command, catch_exceptions=False).stdout

    assert "Caf? table." in ask("--fact", "Café table.", "Is it?")
    path = write_lines(tmp_path / "asked", [{"id": 1.0, "question": "Is it?", "facts": ["é"]}])
    assert ask("--batch", str(path)).startswith('{"id": 1, ')


def test_the_api_takes_pandas_values_and_names_other_mistakes():
    answerer, ids = Answerer(STORED), {"asin": "B000000008", "user": "A000000000013"}
    assert answerer.answer("Is it?", **ids, facts=[], history=[" "]) == answerer.answer(
        "Is it?", **ids
    )
    found = answerer.answer("Is it?", user=np.nan, facts=np.array(["Yes.", "No."], object))
    assert (found.user, found.facts) == (None, ["Yes.", "No."])
    with pytest.raises(PageqaError, match="not a Query"):
        answerer.answer_many(["Is it?"])
    with pytest.raises(PageqaError, match="no gpu device"):
        Answerer(STORED, device="gpu")
