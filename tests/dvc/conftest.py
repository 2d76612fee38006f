"""These tests drive the real `dvc`, in projects made by `pageqa init`."""

import shutil

import pytest

from pageqa.project.creation import create_project
from tests.dvc.project import TINY, Project


@pytest.fixture
def fresh(tmp_path):
    """A tiny project in which nothing has run."""
    create_project(tmp_path / "project")
    project = Project(tmp_path / "project")
    project.set(**TINY)
    return project


@pytest.fixture(scope="session")
def _built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("built")
    create_project(folder)
    project = Project(folder)
    project.set(**TINY)
    project.dvc("repro")
    project.commit()
    return folder


@pytest.fixture
def built(_built, tmp_path):
    """A tiny project, reproduced and committed."""
    return Project(shutil.copytree(_built, tmp_path / "project", symlinks=True))


@pytest.fixture
def pageqa(built, command, monkeypatch):
    """`command`, in `built`."""
    monkeypatch.chdir(built.folder)
    return command
