"""A trained export inside a store, which then answers in place of the published models."""

import shutil
from dataclasses import replace
from pathlib import Path
from uuid import uuid4

from pipeline.errors import PageqaError
from pipeline.files import remove
from pipeline.layout import EXPORT_CODE, EXPORT_CONFIG, EXPORT_EVIDENCE, STORE_MODELS
from pipeline.serving.export import read_export
from pipeline.serving.trained import Trained
from pipeline.store.settings import ANSWERING, Settings, merged


def require_attachable(export: Path) -> None:
    if not (export / EXPORT_CONFIG).is_file():
        raise PageqaError(f"--model: {export} is not an export. `pageqa export` writes one.")
    read_export(export)
    code = export / EXPORT_CODE
    if code.is_dir() and not (code / "pipeline/store").is_dir():
        raise PageqaError(
            f"{export} holds code from before there were stores. Run `pageqa upgrade` in its "
            "project, and export it again."
        )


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


def attached_model(export: Path, settings: Settings) -> Trained:
    """The store's own params for answering take the place of the export's."""
    trained, _ = read_export(export)
    own = {key: settings[key] for key in ANSWERING if key in settings and key in trained.params}
    return replace(trained, params=merged(trained.params, own))
