"""The default models, as a user first meets them. These tests download them, or else skip."""

import json
import os
import subprocess
import sys

import pytest
from huggingface_hub import snapshot_download

from pipeline.text.cross_encoder import CHECKER, RANKER, READER
from tests.builders import write_lines
from tests.dvc.project import json_lines

pytestmark = pytest.mark.slow

CHATTER = ["Arrived quickly and well packed.", "My son loves the colour."]
CASES = [
    ("Is it waterproof?", ["It is not waterproof. Mine died in the rain."], "no"),
    ("Does it come with a charger?", ["It comes with a wall charger and a cable."], "yes"),
    ("Does it work with a Mac?", ["Works fine with my Mac.", "It doesn't work on a Mac."], "mixed"),
    ("How long is the cable?", ["The cable is 6 feet long."], None),
]


@pytest.fixture(scope="module")
def environment(hub_cache):
    for name in (RANKER, READER, CHECKER):
        try:
            wanted = ["*.json", "*.txt", "*.model", "model.safetensors"]
            snapshot_download(name, cache_dir=hub_cache, allow_patterns=wanted)
        except OSError as error:
            pytest.skip(f"cannot download {name}: {error}")
    return os.environ | {"HF_HUB_CACHE": hub_cache, "HF_HUB_OFFLINE": "1", "OMP_NUM_THREADS": "1"}


def test_grounded_answers_outside_a_project_and_supported_knows_a_paraphrase(environment, tmp_path):
    asked = [{"question": text, "facts": CHATTER + facts} for text, facts, _ in CASES]
    write_lines(tmp_path / "asked", [*asked, {"question": "Is it waterproof?", "facts": CHATTER}])
    script = """
import json
from pageqa.cli import app
from pipeline.answering.responder import SupportCheck
from pipeline.facts import Fact
from pipeline.systems.messages import Question, Reply

app(["answer", "--system", "grounded", "--batch", "asked"], standalone_mode=False)
asked = Question("What is it like?", [Fact("The lamp is very cheap.")])
check = SupportCheck("cpu")
texts = ["The lamp is inexpensive.", "The lamp is expensive."]
print(json.dumps([check.is_supported(asked, Reply(text)) for text in texts]))
"""
    command = [sys.executable, "-c", script]
    output = subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)
    *answers, declined, supported = json_lines(output)
    for answer, (_, facts, verdict) in zip(answers, CASES, strict=True):
        assert answer["verdict"] == verdict, json.dumps(answer)
        assert {cited["text"] for cited in answer["citations"]} == set(facts)
        assert answer["supported"] and answer["confidence"] > 0.5
    assert declined["abstained"] and not declined["citations"] and not declined["supported"]
    assert supported == [True, False]
