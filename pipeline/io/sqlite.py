"""Reading an SQLite file from any thread or process."""

import os
import sqlite3
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pipeline.errors import PageqaError

# A fork waits for it, or the child would find SQLite's own locks held by a thread that is gone.
_IN_SQLITE = threading.Lock()
os.register_at_fork(
    before=_IN_SQLITE.acquire, after_in_parent=_IN_SQLITE.release, after_in_child=_IN_SQLITE.release
)
Prepare = Callable[[sqlite3.Connection], None] | None


class UnreadableError(PageqaError):
    """The fault is the file's, and not the question's."""


class ReadOnlyDatabase:
    def __init__(self, path: Path, prepare: Prepare = None) -> None:
        """`prepare` is given each new connection."""
        self._path, self._prepare = path, prepare
        self._uri = f"{path.resolve().as_uri()}?mode=ro"
        self._connections: dict[int, sqlite3.Connection] = {}  # By process: none may cross a fork.

    def select(self, query: str, *values: object) -> list[Any]:
        try:
            with _IN_SQLITE:
                return self._connection().execute(query, values).fetchall()
        except sqlite3.OperationalError as error:
            raise UnreadableError(f"{self._path} is damaged or out of reach: {error}") from error
        except sqlite3.DatabaseError as error:
            raise UnreadableError(f"{self._path} is damaged: {error}") from error

    def _connection(self) -> sqlite3.Connection:
        process = os.getpid()
        if process not in self._connections:
            connection = sqlite3.connect(self._uri, uri=True, check_same_thread=False)
            if self._prepare:
                self._prepare(connection)
            self._connections[process] = connection
        return self._connections[process]
