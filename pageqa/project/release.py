"""The files that a project is given, and its record of them, against which edits can be told."""

import json
import shutil
from dataclasses import asdict, dataclass
from pathlib import Path

from pageqa.project.git import Git
from pageqa.source import FIRST_VERSION, VERSION, code_digests, project_files
from pipeline.errors import PageqaError, require_known_version
from pipeline.io.files import read_json, require_empty_folder
from pipeline.tracking.digests import Snapshot

RELEASE_FILE = ".pageqa.json"
RELEASE_FORMAT = 1


@dataclass(frozen=True)
class Release:
    version: str
    files: dict[str, str]  # The git id of each file's content, by its path.
    format_version: int = RELEASE_FORMAT

    @classmethod
    def installed(cls) -> "Release":
        files = project_files().items()
        return cls(VERSION, {name: Snapshot.of(path).git_id for name, path in files})

    @classmethod
    def of_project(cls, root: Path) -> "Release":
        path = root / RELEASE_FILE
        if not path.is_file():
            path = Path(__file__).with_name(f"release-{FIRST_VERSION}.json")
        try:
            stored = read_json(path)
            require_known_version(stored["format_version"], RELEASE_FORMAT, path)
            return cls(**stored)
        except (ValueError, TypeError, KeyError) as error:
            raise PageqaError(f"{path} is damaged. Restore it with git.") from error

    def as_text(self) -> str:
        return json.dumps(asdict(self), indent=2) + "\n"


def has_own_code(root: Path) -> bool:
    """Whether the code that answers may differ from that of a release."""
    released = Release.of_project(root).files
    return any(released.get(name) != file.git_id for name, file in code_digests(root).items())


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
