"""Outputs that appear whole or not at all."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pipeline.errors import PageqaError

DRAFT = ".partial"


def require_empty_folder(folder: Path) -> None:
    """A new volume has a lost+found, and a killed run may have left its draft."""
    held = {path.name for path in folder.iterdir()} if folder.is_dir() else {folder.name}
    if folder.exists() and held - {"lost+found", DRAFT}:
        raise PageqaError(f"{folder} exists and is not an empty folder")


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


@contextmanager
def staged(path: Path) -> Iterator[Path]:
    """Yield a path for a file or folder, which takes the place of `path` on success."""
    draft = path.with_name(f"{path.name}{DRAFT}")
    path.parent.mkdir(parents=True, exist_ok=True)
    remove(draft)  # Left by a killed run.
    try:
        yield draft
        if draft.is_dir():
            remove(path)
        draft.replace(path)
    finally:
        remove(draft)


@contextmanager
def staged_folder(path: Path) -> Iterator[Path]:
    with staged(path) as draft:
        draft.mkdir()
        yield draft


@contextmanager
def staged_contents(folder: Path, last: str) -> Iterator[Path]:
    """For a folder that cannot be replaced, such as a mount point. The file `last` comes last."""
    if not folder.exists():
        with staged_folder(folder) as draft:
            yield draft
        return
    draft = folder / DRAFT
    remove(draft)
    draft.mkdir()
    try:
        yield draft
        for path in sorted(draft.iterdir(), key=lambda path: path.name == last):
            path.replace(folder / path.name)
    finally:
        remove(draft)


def write_json(path: Path, value: Any) -> None:
    path.write_text(json.dumps(value, indent=2, allow_nan=False) + "\n", encoding="utf-8")


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())
