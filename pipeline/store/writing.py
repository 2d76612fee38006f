"""Changing a store: one writer at a time, and all of a change or none of it."""

import json
import sqlite3
import stat
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any
from uuid import uuid4

from filelock import FileLock, Timeout

from pipeline.errors import PageqaError, require_known_version
from pipeline.io.files import DRAFT, remove
from pipeline.layout import STORE_LOCK, STORE_POSTS
from pipeline.store.migration import migrate, version_of
from pipeline.store.reading import Store, is_store, require_whole_file
from pipeline.store.schema import FIRST_MASKED, FIRST_WITH_ARRAYS, STORE_VERSION
from pipeline.store.search_index import indexing_changes

CACHE_KIB = 256 * 1024
WAIT_SECONDS = 60  # For a reader's query to end.
TO_ERASE = "to_erase"  # A setting, for as long as the file may hold text that is to be gone.
UNCHANGED = "Nothing was changed."
SAVED = "The change is saved."
NOT_ERASED = f"{SAVED} No answer will hold what was removed, but its text is still in the file."


class StoreWriter:
    def __init__(self, folder: Path) -> None:
        self.folder, self.scratch, self._path = folder, folder / DRAFT, folder / STORE_POSTS
        self._done = UNCHANGED

    def setting(self, name: str) -> Any:
        if not is_store(self.folder):
            return None
        with self._connection() as store:
            return read_setting(store, name) if version_of(store) else None

    @contextmanager
    def transaction(self, is_dry_run: bool = False) -> Iterator[sqlite3.Connection]:
        """Readers go on with the old contents meanwhile, thanks to SQLite's write-ahead log."""
        with self._connection() as store:
            store.execute("BEGIN IMMEDIATE")
            version = migrate(store)
            if 0 < version < FIRST_MASKED:
                save_setting(store, TO_ERASE, True)
            if is_dry_run:
                yield store
                return
            with indexing_changes(store, is_new=version < FIRST_WITH_ARRAYS):
                yield store
            save_setting(store, "revision", uuid4().hex)  # A running search then loads again.
            is_to_erase = read_setting(store, TO_ERASE)
            store.execute("COMMIT")
            self._done = NOT_ERASED if is_to_erase else SAVED
            if is_to_erase:
                self._erase(store)
            store.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def _erase(self, store: sqlite3.Connection) -> None:
        """Deleted text lingers in free space and in the log, until the file is written anew."""
        store.execute("VACUUM")
        is_busy, _, _ = store.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        if is_busy:
            raise PageqaError(
                f"another program is holding {self.folder} open. {self._done} Close that program, "
                "and run this again."
            )
        save_setting(store, TO_ERASE, False)
        self._done = SAVED

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        try:
            require_whole_file(self._path)
            with self._opened() as store:
                require_known_version(version_of(store), STORE_VERSION, self.folder)
                for path in self.folder.glob(f"{STORE_POSTS}*"):
                    if (mode := path.stat().st_mode) & stat.S_IRWXO:
                        path.chmod(mode & ~(stat.S_IRWXO | stat.S_IRWXG))
                # Or VACUUM would copy the store to /var/tmp, which may be small, or be shared.
                scratch = str(self.scratch.resolve()).replace("'", "''")
                store.execute(f"PRAGMA temp_store_directory = '{scratch}'")
                store.execute(f"PRAGMA cache_size = -{CACHE_KIB}")
                store.execute("PRAGMA secure_delete = ON")
                yield store
        except sqlite3.DatabaseError as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
                cause = "is full" if code == sqlite3.SQLITE_FULL else "is full or failing"
                raise PageqaError(
                    f"cannot write {self._path}: the disk {cause}. {self._done} Free some space, "
                    "then run the same command again."
                ) from error
            raise PageqaError(f"cannot write {self._path}: {error}. {self._done}") from error

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        """A new store is written once, with no log, and appears only when it is whole."""
        is_new = not self._path.exists()
        path = self.scratch / STORE_POSTS if is_new else self._path
        if is_new:
            path.touch(0o600)
        with closing(sqlite3.connect(path, WAIT_SECONDS, isolation_level=None)) as store:
            store.execute(f"PRAGMA journal_mode = {'OFF' if is_new else 'WAL'}")
            yield store
            is_written = is_new and not store.in_transaction
            if is_written:
                store.execute("PRAGMA journal_mode = WAL")
        if is_written:
            path.rename(self._path)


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
        writer.scratch.mkdir(0o700)
        yield writer
    finally:
        remove(writer.scratch)
        # A reader leaves the log's files behind, which one on a read-only mount could not make.
        with suppress(PageqaError):
            Store(folder)
        lock.release()


def read_setting(store: sqlite3.Connection, name: str) -> Any:
    found = store.execute("SELECT value FROM settings WHERE name = ?", [name]).fetchone()
    return json.loads(found[0]) if found else None


def save_setting(store: sqlite3.Connection, name: str, value: Any) -> None:
    store.execute("INSERT OR REPLACE INTO settings VALUES (?, ?)", [name, json.dumps(value)])


def _require_store_or_nothing(folder: Path) -> None:
    if is_store(folder) or not folder.exists():
        return
    held = {path.name for path in folder.iterdir()} if folder.is_dir() else {folder.name}
    if held - {"lost+found", DRAFT, STORE_LOCK}:
        raise PageqaError(f"{folder} is neither a store nor an empty folder")
