"""Earlier releases, from this repository's history. Tests must not change these folders."""

import subprocess
import sys
from functools import cache

import pytest

from tests.dvc.project import CHECKOUT, Project

COMMITS = {"0.1.0": "9530909", "0.2.0": "7d6e37a"}


@pytest.fixture(scope="session")
def project_of(tmp_path_factory):
    """A new project of that version, which also holds all of that version's code."""

    @cache
    def made_by(version):
        release = Project(tmp_path_factory.mktemp("release") / "release")
        archive = subprocess.run(
            ["git", "archive", COMMITS[version]], cwd=CHECKOUT, capture_output=True
        )
        if archive.returncode:
            pytest.skip(f"this clone lacks release {version}: git fetch --unshallow")
        release.folder.mkdir()
        subprocess.run(["tar", "-x"], input=archive.stdout, cwd=release.folder, check=True)
        release.run(sys.executable, "-m", "pageqa", "init", "../project")
        return Project(release.folder.with_name("project"))

    return made_by
