import ast
import subprocess
import sys
from pathlib import Path

import pytest

from pipeline.config import read_yaml
from pipeline.models.registry import SYSTEMS
from pipeline.search import systems
from tests.builders import TRAINED

ROOT = Path(__file__).parents[1]
STAGES = read_yaml(ROOT / "dvc.yaml")["stages"]
SEARCH = read_yaml(ROOT / "stages/search/dvc.yaml")["stages"]
STAGES |= {f"search/{name}": stage for name, stage in SEARCH.items()}
STEPS = [
    "corpus",
    "dataset",
    "models",
    "training",
    "decoding",
    "evaluation",
    "ratings",
    "reporting",
    "serving",
    "search",
]


def imported_by(path):
    """The project's own modules, including those imported inside functions."""
    names = []
    tree = ast.parse((ROOT / path).read_text(encoding="utf-8"))
    tree.body = [node for node in tree.body if not ast.unparse(node).startswith("if TYPE_CHECKING")]
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom):
            names += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
        elif isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
    return names


def files_reached(path, reached):
    reached.add(path)
    for name in imported_by(path):
        found = Path(*name.split(".")).with_suffix(".py")
        if (ROOT / found).is_file() and found not in reached:
            files_reached(found, reached)
    return reached


@pytest.mark.parametrize("stage", STAGES)
def test_a_stage_depends_on_exactly_the_code_that_it_imports(stage):
    reached = files_reached(Path(f"stages/{stage}.py"), set())
    code = [Path(dep) for dep in STAGES[stage]["deps"] if dep.startswith(("pipeline", "stages"))]
    assert not [path for path in reached if not any(map(path.is_relative_to, code))]
    assert not [dep for dep in code if not any(path.is_relative_to(dep) for path in reached)]


@pytest.mark.parametrize("system", TRAINED)
def test_all_of_a_systems_code_is_hashed_by_configure_or_listed_by_its_stages(system):
    own = {path.relative_to(ROOT) for path in SYSTEMS[system].architecture.source_files()}
    reached = set().union(*(files_reached(path, set()) for path in own))
    for stage in ("train", "generate"):
        assert {str(path) for path in reached - own} <= set(STAGES[stage]["deps"])


def test_every_search_system_has_its_stage():
    listed = [*SEARCH["tune"]["matrix"]["system"], *SEARCH["train"]["matrix"]["system"]]
    assert listed == list(systems.SYSTEMS)


def test_imports_point_one_way():
    for place, step in enumerate(STEPS):
        later = ("stages", "pageqa", "dvc", *(f"pipeline.{name}" for name in STEPS[place + 1 :]))
        for path in (ROOT / "pipeline" / step).rglob("*.py"):
            assert not [name for name in imported_by(path) if name.startswith(later)], path


def test_a_bare_gpu_machine_can_import_what_it_needs():
    script = """
import sys
def without(*packages):
    sys.modules.update(dict.fromkeys(packages))
without("dvc", "spacy", "rouge_score", "sklearn", "pydantic", "typer", "ruamel", "rank_bm25")
without("tqdm", "safetensors")
import benchmarks.gpu, pipeline.models.page
del sys.modules["tqdm"], sys.modules["safetensors"]
import pipeline.training.job, pipeline.decoding.answers
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
