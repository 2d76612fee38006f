"""Earlier releases, taken from this repository's history."""

import io
import subprocess
import sys
import tarfile

import pytest

from tests.dvc.project import CHECKOUT, Project

FIRST_RELEASE = "9530909"


def first_release(folder):
    paths = ["pageqa", "pipeline", "stages", "ratings", "dvc.yaml", ".dvc*", ".gitignore"]
    done = subprocess.run(
        ["git", "archive", FIRST_RELEASE, *paths], cwd=CHECKOUT, capture_output=True
    )
    if done.returncode:
        pytest.skip("this clone lacks the first release: git fetch --unshallow")
    with tarfile.open(fileobj=io.BytesIO(done.stdout)) as archive:
        archive.extractall(folder, filter="data")
    return Project(folder)


def first_release_project(folder):
    release = first_release(folder / "release")
    release.run(sys.executable, "-m", "pageqa", "init", "../project")
    return Project(folder / "project")
