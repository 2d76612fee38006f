"""Hashes that tell whether code or data has changed."""

import hashlib
from pathlib import Path


def code_digest(path: Path) -> str:
    """The id that git gives the file's content, so that `pageqa upgrade` can find it there."""
    content = path.read_bytes()
    return hashlib.sha1(b"blob %d\0" % len(content) + content, usedforsecurity=False).hexdigest()


def data_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def source_files(folder: Path) -> list[Path]:
    """Every file below the folder, less what Python, editors and file browsers leave there."""
    found = (path for path in sorted(folder.rglob("[!.]*")) if path.is_file())
    return [path for path in found if "__pycache__" not in path.parts and path.name[-1] != "~"]


def folder_digests(root: Path, name: str) -> dict[str, str]:
    """Of a model's files, if `name` is its folder from `root`. A name on a hub has none."""
    files = filter(Path.is_file, sorted((root / Path(name).expanduser()).glob("*")))
    return {f"{name}/{path.name}": data_digest(path) for path in files}
