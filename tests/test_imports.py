import subprocess
import sys
from pathlib import Path

import grimp
import pytest

from pipeline.params import read_yaml
from pipeline.search.registry import SYSTEMS

ROOT = Path(__file__).parents[1]
STEPS = [
    "corpus",
    "dataset",
    "retrieval",
    "models",
    "training",
    "decoding",
    "reader",
    "grounding",
    "systems",
    "evaluation",
    "ratings",
    "reporting",
    "search",
    "store",
    "answering",
    "reader_training",
]


@pytest.fixture(scope="module")
def graph():
    packages = ("pipeline", "stages", "pageqa")
    return grimp.build_graph(*packages, include_external_packages=True, cache_dir=None)


def imports_below(graph, package):
    modules = {package, *graph.find_descendants(package)}
    return {name for module in modules for name in graph.find_modules_directly_imported_by(module)}


def test_imports_point_one_way(graph):
    for place, step in enumerate(STEPS):
        later = tuple(f"pipeline.{name}." for name in STEPS[place + 1 :])
        assert not {
            name
            for name in imports_below(graph, f"pipeline.{step}")
            if f"{name}.".startswith(later)
        }
    for package, barred in {"pipeline": ("stages", "pageqa", "dvc"), "pageqa": ("stages",)}.items():
        assert not {name for name in imports_below(graph, package) if name.startswith(barred)}


def test_no_import_comes_round_in_a_circle(graph):
    for module in graph.find_descendants("pipeline") | graph.find_descendants("pageqa"):
        for imported in graph.find_modules_directly_imported_by(module):
            assert module not in graph.find_upstream_modules(imported), (module, imported)


def test_every_search_system_has_its_stage():
    stages = read_yaml(ROOT / "stages/search/dvc.yaml")["stages"]
    latent = [name for name, entry in SYSTEMS.items() if entry.is_latent]
    assert stages["train"]["matrix"]["system"] == latent
    hybrid = [name for name, entry in SYSTEMS.items() if entry.is_hybrid]
    assert stages["combine"]["matrix"]["system"] == hybrid
    lexical = [name for name in SYSTEMS if name not in latent + hybrid]
    assert stages["tune"]["matrix"]["system"] == lexical


def test_a_bare_gpu_machine_can_import_what_it_needs():
    script = """
import sys
def without(*packages):
    sys.modules.update(dict.fromkeys(packages))
without("dvc", "spacy", "rouge_score", "sklearn", "grimp", "typer")
without("tqdm", "safetensors", "regex")
import benchmarks.gpu, pipeline.models.page
del sys.modules["tqdm"], sys.modules["safetensors"], sys.modules["regex"]
import pipeline.training.job, pipeline.decoding.answers
del sys.modules["typer"]
import stages.train, pipeline.systems.neural.fitting
import stages.generate, pipeline.systems.neural.answering
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
