"""An export's checksums. Damaged weights would load, and give nonsense."""

from collections.abc import Mapping
from pathlib import Path

from pipeline.digests import data_digest
from pipeline.errors import PageqaError


def checksums_of(folder: Path) -> dict[str, str]:
    files = filter(Path.is_file, sorted(folder.rglob("*")))
    return {path.relative_to(folder).as_posix(): data_digest(path) for path in files}


def require_intact(folder: Path, checksums: Mapping[str, str]) -> None:
    for name, checksum in checksums.items():
        path = folder / name
        if not path.is_file() or data_digest(path) != checksum:
            problem = "does not match its checksum" if path.is_file() else "is missing"
            raise PageqaError(f"{path} {problem}. Copy the export again, or make a new one.")
