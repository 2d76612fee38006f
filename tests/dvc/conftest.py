"""These tests drive the real `dvc`, in projects made by `pageqa init`.

Stages, `dvc` and `pageqa` start as forks of one process (see `forking`), unless a test asks for a
project's `unforked` commands.
"""

import compileall
import secrets
import shutil
import subprocess
import sys
from types import SimpleNamespace

import pytest
from filelock import FileLock

from pageqa.project.release import create_project
from pageqa.running.cluster import LOCAL_SETTINGS
from tests.dvc.forking import fork_server
from tests.dvc.project import CHECKOUT, TINY, Project


@pytest.fixture(scope="session")
def _fork_server(tmp_path_factory):
    with fork_server(Project(tmp_path_factory.getbasetemp()).env) as variables:
        yield variables


@pytest.fixture(autouse=True)
def _forked(_fork_server, monkeypatch):
    for name, value in _fork_server.items():
        monkeypatch.setenv(name, value)


@pytest.fixture
def _copy_of(tmp_path_factory, tmp_path, worker_id):
    """Copies what a function makes. It runs once, in whichever of pytest's workers asks first."""
    shared = tmp_path_factory.getbasetemp()
    shared = shared if worker_id == "master" else shared.parent

    def copy_of(make):
        original = shared / make.__name__
        with FileLock(original.with_suffix(".lock")):
            if not original.exists():
                project = Project(tmp_path_factory.mktemp("making") / "project")
                make(project)
                project.folder.rename(original)
        return Project(shutil.copytree(original, tmp_path / "project", symlinks=True))

    return copy_of


def make_fresh(project):
    create_project(project.folder)
    project.set(**TINY)
    compileall.compile_dir(project.folder, quiet=1)


def make_built(project):
    make_fresh(project)
    project.dvc("repro")
    project.commit()


@pytest.fixture
def fresh(_copy_of):
    """A tiny project in which nothing has run."""
    return _copy_of(make_fresh)


@pytest.fixture
def built(_copy_of):
    """A tiny project, reproduced and committed."""
    return _copy_of(make_built)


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
