"""What an edit reruns, as `configure` and `pageqa deps` work it out from the import graph."""

import shutil
import sys

import pytest

from pageqa.project.release import create_project
from pipeline.models.registry import SYSTEMS
from tests.dvc.project import Project, stages_run

pytestmark = pytest.mark.slow

NEURAL = set(SYSTEMS)
WITH_TOPICS = {"kobe", "page", "page_no_phi", "page_no_pis", "page_t5"}


def configure(project, fails=False):
    return project.run(sys.executable, "-m", "stages.configure", fails=fails)


def settings(project):
    folder = project / "artifacts/settings"
    files = folder.rglob("*.json")
    return {str(path.relative_to(folder).with_suffix("")): path.read_text() for path in files}


@pytest.fixture(scope="module")
def _configured(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("configured"))
    create_project(project.folder)
    project.set(systems=["bm25", *SYSTEMS])
    configure(project)
    project.commit()
    return project.folder


@pytest.fixture
def project(_configured, tmp_path):
    return Project(shutil.copytree(_configured, tmp_path / "project"))


def affected(project):
    """The settings files that have changed."""
    before = settings(project)
    configure(project)
    return {name for name, text in settings(project).items() if text != before.get(name)}


def both(*systems):
    return {f"{stage}/{system}" for system in systems for stage in ("train", "generate")}


def append(project, path, text="EDITED = True\n"):
    with (project / path).open("a") as file:
        file.write(text)


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("pipeline/models/baselines/s2sar.py", both("s2sar", "per_s2sar")),
        ("pipeline/models/variational.py", both("per_cvae", "pagen")),
        ("pipeline/models/layers.py", both(*NEURAL)),
        ("pipeline/decoding/beam.py", {f"generate/{system}" for system in NEURAL}),
        ("pipeline/training/step.py", {f"train/{system}" for system in NEURAL}),
        ("pipeline/systems/top_fact.py", both("bm25")),
        ("pipeline/retrieval/bm25.py", {"retriever"}),
        ("pipeline/evaluation/metrics/length.py", {"evaluation"}),
        ("pipeline/reporting/published.yaml", {"code/tables", "code/report"}),
        ("pipeline/retrieval/params.py", {"code/retrieve", "retriever", "code/swap"}),
        ("pipeline/dataset/params/chunk.py", {"code/chunk"}),
        ("stages/reranker.py", {"code/retrieve", "code/swap"}),
        ("pipeline/config.py", set()),
    ],
)
def test_an_edit_reaches_only_what_uses_the_file(project, path, expected):
    append(project, path)
    assert affected(project) == expected


def test_a_comment_reruns_nothing(project):
    for path in ("models/page.py", "progress.py", "retrieval/bm25.py", "dataset/chunking.py"):
        append(project, f"pipeline/{path}", "# Edited.\n")
    assert affected(project) == set()


def test_a_changed_value_reaches_only_the_systems_that_read_it(project):
    project.set(model={"num_topics": 20})
    assert affected(project) == both(*WITH_TOPICS)
    project.set(finetune={"max_steps": 2})
    assert affected(project) == {"train/page_t5"}


def test_a_new_param_retrains_only_the_system_that_reads_it(project):
    project.edit("pipeline/models/params.py", "    heads:", "    kernel: int = 3\n    heads:")
    project.edit("pipeline/models/registry.py", '("conv_layers",)', '("conv_layers", "kernel")')
    assert affected(project) == both("rage")


def test_an_entry_that_is_not_chosen_reruns_nothing(project):
    append(project, "pipeline/systems/registry.py", 'SYSTEMS["x"] = SystemEntry("x.X", "X")\n')
    append(project, "pipeline/retrieval/registry.py", 'RETRIEVERS["y"] = Entry("y.Y")\n')
    assert affected(project) == set()
    project.set(retrieve={"retriever": "y"})
    assert "pipeline/retrieval/y.py is missing" in configure(project, fails=True)


def test_relative_and_late_imports_and_named_data_files_count(project):
    (project / "pipeline/systems/helper.py").write_text('WORDS = "words.txt"\n')
    (project / "pipeline/systems/words.txt").touch()
    append(project, "pipeline/systems/top_fact.py", "def late():\n    from . import helper\n")
    for path in ("pipeline/systems/helper.py", "pipeline/systems/words.txt"):
        affected(project)
        append(project, path)
        assert affected(project) == both("bm25")


def test_code_that_dvc_would_not_see_is_refused(project):
    (project / "helper.py").touch()
    append(project, "pipeline/systems/top_fact.py", "import helper\n")
    assert "imports helper, which is outside pipeline/" in configure(project, fails=True)


def test_a_new_import_from_the_library_is_tracked_at_once(project):
    (project / "pipeline/dataset/zebra.py").touch()
    append(project, "pipeline/dataset/statistics.py", "from .zebra import *\n")
    assert affected(project) == {"code/describe"}
    append(project, "pipeline/dataset/zebra.py")
    assert affected(project) == {"code/describe"}


def test_a_stale_list_stops_the_pipeline_until_one_command_rewrites_it(project):
    before = (project / "dvc.yaml").read_text()
    (project / "stages/zebra.py").touch()
    append(project, "stages/describe.py", "from .zebra import *\n")
    assert "configure does not list stages/zebra.py" in configure(project, fails=True)
    assert "dvc.yaml:configure are stale" in project.run("pageqa", "deps", "--check", fails=True)
    project.run("pageqa", "deps")
    configure(project)
    after = (project / "dvc.yaml").read_text()
    assert after.replace("      - stages/zebra.py\n", "") == before != after


def test_a_users_own_stage_reruns_when_its_code_changes(project):
    (project / "pipeline/zebra.py").touch()
    (project / "stages/own.py").write_text("import pipeline.zebra\n")
    append(project, "dvc.yaml", "  own:\n    cmd: python -m stages.own\n")
    project.run("pageqa", "deps")
    assert stages_run(project.dvc("repro", "own")) == {"configure", "own"}
    append(project, "pipeline/zebra.py")
    assert stages_run(project.dvc("repro", "own")) == {"configure", "own"}
    append(project, "stages/describe.py")
    assert stages_run(project.dvc("repro", "own")) == {"configure"}
