"""These tests drive the real `dvc`, in projects made by `pageqa init`."""

import secrets
import shutil
import subprocess
import sys
from types import SimpleNamespace

import pytest
from filelock import FileLock

from pageqa.project.creation import create_project
from pageqa.running.cluster import LOCAL_SETTINGS
from tests.dvc.project import CHECKOUT, TINY, Project


@pytest.fixture
def fresh(tmp_path):
    """A tiny project in which nothing has run."""
    create_project(tmp_path / "project")
    project = Project(tmp_path / "project")
    project.set(**TINY)
    return project


@pytest.fixture(scope="session")
def _built(tmp_path_factory, worker_id):
    """Built once, by whichever of pytest's workers asks first."""
    shared = tmp_path_factory.getbasetemp()
    shared = shared if worker_id == "master" else shared.parent
    with FileLock(shared / "built.lock"):
        if not (shared / "built").exists():
            project = Project(tmp_path_factory.mktemp("building"))
            create_project(project.folder)
            project.set(**TINY)
            project.dvc("repro")
            project.commit()
            project.folder.rename(shared / "built")
    return shared / "built"


@pytest.fixture
def built(_built, tmp_path):
    """A tiny project, reproduced and committed."""
    return Project(shutil.copytree(_built, tmp_path / "project", symlinks=True))


@pytest.fixture
def pageqa(built, command, monkeypatch):
    """`command`, in `built`."""
    monkeypatch.chdir(built.folder)
    return command


@pytest.fixture
def cluster(tmp_path):
    """Two Ray nodes on loopback. A driver needs `env` to join them."""
    env = LOCAL_SETTINGS | {"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": secrets.token_hex()}
    with subprocess.Popen(
        [sys.executable, "-m", "tests.dvc.ray_cluster"],
        cwd=CHECKOUT,
        env=Project(tmp_path).env | env | {"RAY_health_check_period_ms": "500"},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as process:
        yield SimpleNamespace(
            address=process.stdout.readline().strip(),
            env=env,
            lose_a_node=lambda: print(file=process.stdin, flush=True),
        )
        process.communicate(timeout=120)
