import json
import shutil
import sys

import pytest

from pageqa.project import release
from pageqa.project.release import RELEASE_FILE, Release, create_project, has_own_code
from pageqa.project.upgrade import Upgrade
from pageqa.source import ROOT, project_files
from pipeline.config import load_params
from pipeline.errors import PageqaError
from tests.dvc.project import Project

pytestmark = pytest.mark.slow

# Each release has this line, and only the first has the second.
KEPT_LINE = ("pipeline/decoding/answers.py", '"""Answers as text, for many examples."""')
CHANGED_LINE = ("stages/train.py", '"""Train one system,')
OWN_ENTRY = '    "mine": System("Mine", Architecture("baselines.mine.Mine")),\n'
OWN_MODEL = """
from .rage import Rage

class Mine(Rage):
    def kernel_size(self):
        return self.settings.kernel
"""


@pytest.fixture
def version():
    return "0.1.0"


@pytest.fixture
def old(project_of, version, tmp_path):
    return Project(shutil.copytree(project_of(version).folder, tmp_path / "project"))


def upgrade(project):
    merge = Upgrade(project.folder)
    conflicts = merge.start_merge()
    if not conflicts:
        merge.commit("Upgrade")
    return conflicts


def files_of(project):
    return {name: (project / name).read_bytes() for name in project.run("git", "ls-files").split()}


def test_the_record_of_the_first_release_is_what_it_gave_a_project(old):
    listed = (line.split() for line in old.run("git", "ls-tree", "-r", "HEAD").splitlines())
    assert Release.of_project(old.folder).files == {name: blob for _, _, blob, name in listed}


@pytest.mark.parametrize("version", ["0.1.0", "0.2.0"])
def test_an_untouched_project_becomes_a_new_one(old, version, tmp_path):
    assert Release.of_project(old.folder).version == version
    assert upgrade(old) == []
    create_project(tmp_path / "new")
    upgraded, new = files_of(old), files_of(Project(tmp_path / "new"))
    if version == "0.1.0":
        keep_first_behaviour(Project(tmp_path / "new"))
    assert load_params(old / "params.yaml") == load_params(tmp_path / "new/params.yaml")
    assert upgraded | {"params.yaml": None} == new | {"params.yaml": None}
    assert not has_own_code(old.folder)


def keep_first_behaviour(project):
    fresh = load_params(project / "params.yaml")
    systems, search = fresh.systems, fresh.search
    project.set(
        systems=[name for name in systems if name != "page_no_persona"],
        demo={"verdicts": False, "hobbyists": 0},
        retrieve={"stemmer": None, "topic_snippets": 0},
        model={"topics_first": False, "normalise_topics": False}
        | {"persona_keys": "scaled", "smooth_gate": True},
        train={"min_improvement": 0},
        search={
            "systems": [name for name in search["systems"] if name != "hybrid"],
            "default_system": "drem_hgn",
            "benchmark": search["benchmark"] | {"valid_queries": 0, "names_as_text": False},
        },
    )


@pytest.mark.parametrize("version", ["0.2.0"])
def test_a_users_own_model_comes_across_and_is_given_what_its_class_reads(old):
    (old / "pipeline/models/baselines/mine.py").write_text(OWN_MODEL)
    old.edit("pipeline/models/registry.py", '    "tfmr":', f'{OWN_ENTRY}    "tfmr":')
    old.set(systems=["mine", "s2sar"])
    old.commit()
    assert upgrade(old) == []
    old.edit("pipeline/models/params.py", "    heads:", "    kernel: int = 3\n    heads:")
    old.set(model={"kernel": 5})
    old.run(sys.executable, "-m", "stages.configure")
    mine, s2sar = (
        old.json(f"artifacts/settings/train/{name}.json")["params"]["model"]
        for name in ("mine", "s2sar")
    )
    assert mine == s2sar | {"kernel": 5, "conv_layers": 2} != s2sar


@pytest.mark.parametrize("history", ["whole", "amended", "in a larger repository"])
def test_the_users_params_comments_edits_and_data_are_kept(old, tmp_path, history):
    if history == "in a larger repository":
        shutil.rmtree(old / ".git")
        Project(tmp_path).run("git", "init")
        old.commit()
    old.edit("params.yaml", "  facts: 2\n", "  facts: 7 # Mine.\n")
    old.edit(*KEPT_LINE, f"# Mine.\n{KEPT_LINE[1]}")
    (old / "pipeline/mine.py").write_text("MINE = 1\n")
    params = (old / "params.yaml").read_text().splitlines()
    old.commit()
    if history == "amended":
        old.run("git", "reset", "--soft", "HEAD~")
        old.run("git", "commit", "--amend", "-m", "Start a project")
    (old / "data").mkdir()
    for name in ("data/reviews.csv", "notes.txt"):  # Ignored, and untracked.
        (old / name).write_text("mine")

    assert upgrade(old) == []
    now = (old / "params.yaml").read_text().splitlines()
    rest = iter(now)
    assert all(line in rest for line in params)  # In order, with only additions between.
    assert "  retriever: bm25" in now
    assert (old / KEPT_LINE[0]).read_text() == "# Mine.\n" + (ROOT / KEPT_LINE[0]).read_text()
    assert (old / "pipeline/mine.py").exists() and not (old / "pageqa/lock.py").exists()
    assert (old / "data/reviews.csv").read_text() == (old / "notes.txt").read_text() == "mine"
    assert has_own_code(old.folder)


def test_a_conflict_is_left_as_git_leaves_one(old):
    old.edit(*CHANGED_LINE, '"""Mine,')
    old.commit()
    before = files_of(old)
    assert upgrade(old) == [CHANGED_LINE[0]]
    assert '<<<<<<< HEAD\n"""Mine,' in (old / CHANGED_LINE[0]).read_text()
    with pytest.raises(PageqaError, match=r"UU stages/train\.py"):
        upgrade(old)
    old.run("git", "merge", "--abort")
    assert files_of(old) == before


def test_a_dirty_tree_or_a_file_in_the_way_is_refused_and_nothing_changes(old):
    old.edit("params.yaml", "facts: 2", "facts: 3")
    with pytest.raises(PageqaError, match=r"commit or stash your changes first:\n M params\.yaml"):
        upgrade(old)
    old.commit()
    before = files_of(old)
    (old / "pipeline/layout.py").write_text("mine")
    with pytest.raises(PageqaError, match=r"(?s)could not start the merge.*pipeline/layout\.py"):
        upgrade(old)
    assert (files_of(old), (old / "pipeline/layout.py").read_text()) == (before, "mine")


def test_a_later_upgrade_starts_from_the_last_one(old, tmp_path, monkeypatch):
    upgrade(old)
    old.edit("pipeline/layout.py", "import os\n", "import os  # Mine.\n")
    old.commit()
    (tmp_path / "layout.py").write_text((ROOT / "pipeline/layout.py").read_text() + "NEXT = 1\n")
    later = project_files() | {"pipeline/layout.py": tmp_path / "layout.py"}
    for module in ("release", "upgrade"):
        monkeypatch.setattr(f"pageqa.project.{module}.project_files", lambda: later)
    monkeypatch.setattr(release, "VERSION", "0.10.0")
    assert upgrade(old) == []
    changed = old.run("git", "diff", "--name-only", "HEAD~").split()
    assert changed == [RELEASE_FILE, "pipeline/layout.py"]
    text = (old / "pipeline/layout.py").read_text()
    assert "# Mine." in text and text.endswith("NEXT = 1\n")

    monkeypatch.undo()
    with pytest.raises(PageqaError, match=r"from pageqa 0\.10\.0, and the installed .* is older"):
        upgrade(old)


@pytest.mark.parametrize(
    ("record", "message"),
    [("{", "is damaged"), (json.dumps({"format_version": 2}), "newer pageqa")],
)
def test_a_bad_record_is_named(old, record, message):
    (old / RELEASE_FILE).write_text(record)
    with pytest.raises(PageqaError, match=message):
        upgrade(old)
