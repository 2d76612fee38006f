"""What the stages do not load, as each of them pays for its imports."""

import subprocess
import sys
from pathlib import Path

import pytest


def python(script):
    command = [sys.executable, "-c", script]
    return subprocess.check_output(command, cwd=Path(__file__).parents[1], text=True).split()


@pytest.mark.parametrize(
    ("stages", "unwanted"),
    [
        ("acquire", "pyarrow pydantic requests typer"),
        ("configure locate locate_vectors ingest history", "pandas requests spacy torch typer"),
    ],
)
def test_a_short_stage_loads_no_slow_library(stages, unwanted):
    imports = "".join(f"import stages.{name}\n" for name in stages.split())
    loaded = python(f"{imports}import sys; print(*sys.modules)")
    assert set(unwanted.split()) & set(loaded) == set()


def test_spacy_tokenises_without_torch_which_can_still_be_found():
    script = """
import sys, importlib.util, stages.chunk, stages.vectorize, spacy
print(*spacy.blank("en")("don't"), "torch" in sys.modules, importlib.util.find_spec("torch").name)
"""
    assert python(script) == ["do", "n't", "False", "torch"]
