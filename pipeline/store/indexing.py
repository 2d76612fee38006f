"""One update of a store, from its owner's files to the commit."""

import shutil
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from uuid import uuid4

from pipeline.io.files import remove
from pipeline.layout import EXPORT_EVIDENCE, STORE_MODELS
from pipeline.store.settings import changed, with_defaults
from pipeline.store.sources import Ingested, ingest_source
from pipeline.store.updating import Update
from pipeline.store.writing import save_setting, writing


def index_store(
    folder: Path,
    source: str | None,
    category: str | None = None,
    params_file: Path | None = None,
    assignments: Sequence[str] = (),
    export: Path | None = None,
    detach: bool = False,
) -> list[tuple[Ingested, Counter[str]]]:
    """The posts, the params and the model change together, or not at all."""
    with writing(folder) as writer:
        settings = changed(writer.setting("params") or {}, params_file, assignments)
        params = with_defaults(settings, folder)
        tables = ingest_source(source, category, params, writer.scratch) if source else []
        try:
            with writer.transaction() as store:
                update = Update(store)
                outcomes = [(table, update.add(table)) for table in tables]
                save_setting(store, "params", settings)
                if export or detach:
                    save_setting(store, "model", export and copy_export(export, folder))
        finally:
            drop_unused_exports(folder, writer.setting("model"))
    return outcomes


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
