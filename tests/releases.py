"""Earlier releases, taken from this repository's history."""

import io
import os
import subprocess
import sys
import tarfile

import pytest

from tests.dvc.project import CHECKOUT, Project

FIRST_RELEASE, SECOND_RELEASE = "9530909", "7d6e37a"


def release(commit, folder):
    """Its files. `python -m pageqa` in their folder runs its code."""
    left_out = [":!tests", ":!metrics", ":!benchmarks", ":!*.png"]
    done = subprocess.run(["git", "archive", commit, *left_out], cwd=CHECKOUT, capture_output=True)
    if done.returncode:
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop(f"this clone lacks the release {commit}: git fetch --unshallow")
    with tarfile.open(fileobj=io.BytesIO(done.stdout)) as archive:
        archive.extractall(folder, filter="data")
    return Project(folder)


def release_project(commit, folder):
    release(commit, folder / "release").run(sys.executable, "-m", "pageqa", "init", "../project")
    return Project(folder / "project")


def first_release(folder):
    return release(FIRST_RELEASE, folder)


def first_release_project(folder):
    return release_project(FIRST_RELEASE, folder)
