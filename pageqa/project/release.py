"""A project's record of the files that it was given, against which its edits can be told."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from pageqa.source import FIRST_VERSION, VERSION, code_digests, project_files
from pipeline.errors import PageqaError
from pipeline.io.files import read_json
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
            if stored["format_version"] > RELEASE_FORMAT:
                raise PageqaError(f"{path} needs a newer pageqa")
            return cls(**stored)
        except (ValueError, TypeError, KeyError) as error:
            raise PageqaError(f"{path} is damaged. Restore it with git.") from error

    def as_text(self) -> str:
        return json.dumps(asdict(self), indent=2) + "\n"


def has_own_code(root: Path) -> bool:
    """Whether the code that answers may differ from that of a release."""
    released = Release.of_project(root).files
    return any(released.get(name) != file.git_id for name, file in code_digests(root).items())
