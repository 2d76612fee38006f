"""One update of a store or removal from it, as one transaction."""

import shutil
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

from pipeline.corpus.sources import Kind
from pipeline.errors import PageqaError
from pipeline.io.files import remove
from pipeline.layout import EXPORT_EVIDENCE, STORE_MODELS, STORE_OVERVIEWS
from pipeline.store import removal
from pipeline.store.last_read import LAST_READ, LastRead, Outcome
from pipeline.store.reading import Store, is_store
from pipeline.store.removal import Gone, Target, allow_again
from pipeline.store.settings import READING, changed, with_defaults
from pipeline.store.sources import ingest_source
from pipeline.store.updating import update
from pipeline.store.withdrawal import Scope
from pipeline.store.writing import TO_ERASE, save_setting, writing


def index_store(
    folder: Path,
    source: str | None,
    category: str | None = None,
    params_file: Path | None = None,
    assignments: Sequence[str] = (),
    export: Path | None = None,
    detach: bool = False,
    scope: Scope | None = None,
    is_dry_run: bool = False,
    removals_from: Path | None = None,
) -> list[Outcome]:
    """The posts, the params and the model change together, or not at all."""
    removals = Store(removals_from).removals() if removals_from else []
    with ExitStack() as stack:
        if is_dry_run and not is_store(folder):
            folder = Path(stack.enter_context(TemporaryDirectory()))
        writer = stack.enter_context(writing(folder))
        if removals_from and writer.setting("params") is not None:
            raise PageqaError(f"--removals-from is for a new store, and {folder} is not one")
        settings = changed(writer.setting("params") or {}, params_file, assignments)
        params = with_defaults(settings, folder)
        scope = scope or (Scope.PARTIAL if category else None)  # One is never all there is.
        how = scope, [params[section] for section in READING]
        last = LastRead(writer.setting(LAST_READ), how)
        tables = (
            ingest_source(source, category, params, writer.scratch, last.is_new) if source else []
        )
        try:
            with writer.transaction(is_dry_run) as store:
                store.executemany("INSERT OR IGNORE INTO removed VALUES (?, ?)", removals)
                outcomes = update(store, tables, scope, Kind.META in last.kinds)
                for table, outcome in zip(tables, outcomes, strict=True):
                    last.note(table.kind, outcome)
                save_setting(store, LAST_READ, last.setting)
                save_setting(store, "params", settings)
                if (export or detach) and not is_dry_run:
                    save_setting(store, "model", export and copy_export(export, folder))
        finally:
            drop_unused_exports(folder, writer.setting("model"))
    return [*last.passed_over, *outcomes]


def remove_from_store(folder: Path, target: Target, names: Sequence[str], undo: bool) -> list[Gone]:
    with writing(Store(folder).folder) as writer, writer.transaction() as store:
        save_setting(store, LAST_READ, None)
        if undo:
            for name in names:
                allow_again(store, target, name)
            return []
        save_setting(store, TO_ERASE, True)
        return [removal.remove(store, target, name) for name in names]


def drop_overviews(folder: Path) -> None:
    """They hold words of posts, and are made again when they are next asked for."""
    remove(folder / STORE_OVERVIEWS)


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
