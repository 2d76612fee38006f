"""A new git and DVC project, made from the installed package."""

import shutil
from pathlib import Path

from pageqa.project.git import Git
from pageqa.project.release import RELEASE_FILE, Release
from pageqa.source import project_files
from pipeline.io.files import require_empty_folder


def create_project(folder: Path) -> None:
    require_empty_folder(folder)
    folder.mkdir(parents=True, exist_ok=True)
    git = Git(folder)
    # The code is copied so that DVC can track it, and rerun what an edit affects.
    for name, source in project_files().items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, folder / name)
    (folder / RELEASE_FILE).write_text(Release.installed().as_text(), encoding="utf-8")
    git.run("init", "--initial-branch=main")
    git.run("add", "--all")
    git.run("commit", "-m", "Start a project")  # `dvc exp run` needs a first commit.
