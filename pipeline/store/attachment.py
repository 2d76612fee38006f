"""A trained export inside a store, which then answers in place of the published models."""

import shutil
from pathlib import Path
from uuid import uuid4

from pipeline.files import remove
from pipeline.layout import EXPORT_EVIDENCE, STORE_MODELS


def copy_export(export: Path, store: Path) -> str:
    """Return the copy's name. Its own evidence stays out, as nothing could be removed from that."""
    name = uuid4().hex
    shutil.copytree(
        export,
        store / STORE_MODELS / name,
        ignore=lambda folder, _: [EXPORT_EVIDENCE] if Path(folder) == export else [],
        copy_function=shutil.copyfile,
    )
    return name


def drop_unused_exports(store: Path, in_use: str | None) -> None:
    for copy in (store / STORE_MODELS).glob("*"):
        if copy.name != in_use:
            remove(copy)
