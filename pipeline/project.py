"""A new git and DVC project, made from the installed package."""

import shutil
import subprocess
from pathlib import Path

from pipeline.errors import PageqaError
from pipeline.presets import DEMO_PARAMS

PACKAGE = Path(__file__).parent
TEMPLATE_FILES = (
    "dvc.yaml",
    ".dvcignore",
    ".gitignore",
    ".dvc/config",
    ".dvc/.gitignore",
    "ratings/README.md",
)


def create_project(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise PageqaError(f"{folder} exists and is not an empty folder")
    if not shutil.which("git"):
        raise PageqaError("git is not installed, and DVC needs it")
    # A wheel carries these files inside the package; a checkout has them beside it.
    template = PACKAGE / "template" if (PACKAGE / "template").is_dir() else PACKAGE.parent
    # The code is copied so that DVC can track it, and rerun what an edit affects.
    for package in ("pageqa", "pipeline", "stages"):
        skipped = shutil.ignore_patterns("__pycache__", "template", "dvc.lock")
        shutil.copytree(PACKAGE.parent / package, folder / package, ignore=skipped)
    for name in TEMPLATE_FILES:
        (folder / name).parent.mkdir(exist_ok=True)
        shutil.copyfile(template / name, folder / name)
    shutil.copyfile(DEMO_PARAMS, folder / "params.yaml")

    _run(folder, "git", "init", "--initial-branch=main")
    _run(folder, "git", "add", "--all")
    # `dvc exp run` needs a first commit, even where git has not been told who the user is.
    known = subprocess.run(["git", "var", "GIT_COMMITTER_IDENT"], cwd=folder, capture_output=True)
    stand_in = ["-c", "user.name=pageqa", "-c", "user.email=pageqa@localhost"]
    _run(folder, "git", *(stand_in if known.returncode else []), "commit", "-m", "Start a project")


def _run(folder: Path, *command: str) -> None:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if done.returncode:
        raise PageqaError(f"`{' '.join(command)}` failed in {folder}: {done.stderr.strip()}")
