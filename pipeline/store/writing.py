"""Changing a store: one writer at a time, and all of a change or none of it."""

import errno
import json
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import Any
from uuid import uuid4

from filelock import FileLock, Timeout

from pipeline.errors import PageqaError, require_known_version
from pipeline.io.files import DRAFT, remove
from pipeline.layout import STORE_LOCK, STORE_POSTS
from pipeline.store.reading import Store, is_store
from pipeline.store.schema import FIRST_WITH_SEARCH, MIGRATIONS, STORE_VERSION
from pipeline.store.search_index import indexing_changes

CACHE_KIB = 256 * 1024
WAIT_SECONDS = 60  # For a reader's query to end.


class StoreWriter:
    def __init__(self, folder: Path) -> None:
        self.folder, self.scratch = folder, folder / DRAFT

    def setting(self, name: str) -> Any:
        if not is_store(self.folder):
            return None
        with self._connection() as store:
            query = "SELECT value FROM settings WHERE name = ?"
            found = _version(store) and store.execute(query, [name]).fetchone()
            return json.loads(found[0]) if found else None

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """Readers go on with the old contents meanwhile, thanks to SQLite's write-ahead log."""
        with self._connection() as store:
            store.execute("PRAGMA journal_mode = WAL")
            store.execute("BEGIN IMMEDIATE")
            version = migrate(store)
            with indexing_changes(store, is_new=version < FIRST_WITH_SEARCH):
                yield store
            save_setting(store, "revision", uuid4().hex)  # A running search then loads again.
            store.execute("COMMIT")
            store.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def rewrite(self) -> None:
        """Deleted text lingers in free space and in the log, until the file is written anew."""
        with self._connection() as store:
            store.execute("VACUUM")
            is_busy, _, _ = store.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        if is_busy:
            raise PageqaError(
                f"another program is holding {self.folder} open, so removed text may still be in "
                "its files. Close that, and run this again."
            )

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        path = self.folder / STORE_POSTS
        try:
            with closing(sqlite3.connect(path, WAIT_SECONDS, isolation_level=None)) as store:
                require_known_version(_version(store), STORE_VERSION, self.folder)
                yield store
        except sqlite3.DatabaseError as error:
            if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL:
                raise OSError(errno.ENOSPC, str(error)) from error
            raise PageqaError(f"cannot write {path}: {error}") from error


@contextmanager
def writing(folder: Path) -> Iterator[StoreWriter]:
    _require_store_or_nothing(folder)
    folder.mkdir(parents=True, exist_ok=True)
    lock, writer = FileLock(folder / STORE_LOCK), StoreWriter(folder)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        print(f"Waiting for another command to finish with {folder}.", file=sys.stderr)
        lock.acquire()
    try:
        remove(writer.scratch)  # Left by a killed run.
        writer.scratch.mkdir()
        yield writer
    finally:
        remove(writer.scratch)
        # A reader leaves the log's files behind, which one on a read-only mount could not make.
        with suppress(PageqaError):
            Store(folder)
        lock.release()


def migrate(store: sqlite3.Connection) -> int:
    """Bring a new or an older file to today's format, and return the format that it had."""
    store.execute(f"PRAGMA cache_size = -{CACHE_KIB}")
    version = _version(store)
    for statement in chain.from_iterable(MIGRATIONS[version:]):
        store.execute(statement)
    store.execute(f"PRAGMA user_version = {STORE_VERSION}")
    return version


def save_setting(store: sqlite3.Connection, name: str, value: Any) -> None:
    store.execute("INSERT OR REPLACE INTO settings VALUES (?, ?)", [name, json.dumps(value)])


def _version(store: sqlite3.Connection) -> int:
    return store.execute("PRAGMA user_version").fetchone()[0]


def _require_store_or_nothing(folder: Path) -> None:
    if is_store(folder) or not folder.exists():
        return
    held = {path.name for path in folder.iterdir()} if folder.is_dir() else {folder.name}
    if held - {"lost+found", DRAFT, STORE_LOCK}:
        raise PageqaError(f"{folder} is neither a store nor an empty folder")
