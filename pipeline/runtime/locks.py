"""Sharing a loaded model between threads, and with forked processes."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from pipeline.errors import PageqaError

_forked_with_torch = False


class ForkSafeLock:
    """A lock that is free again after a fork, in which the thread that held it does not exist."""

    def __init__(self) -> None:
        self._locks: dict[int, threading.RLock] = {}  # By process.

    @contextmanager
    def held(self) -> Iterator[None]:
        if _forked_with_torch:  # OpenMP would wait for ever for the parent's threads.
            sys.modules["torch"].set_num_threads(1)
        with self._locks.setdefault(os.getpid(), threading.RLock()):
            try:
                yield
            except RuntimeError as error:
                if "forked" not in str(error):
                    raise
                raise PageqaError(
                    "a GPU cannot be used after a fork. Load the model in each worker, and not "
                    "before, as without gunicorn's --preload."
                ) from error


def _note_fork() -> None:
    global _forked_with_torch
    _forked_with_torch = "torch" in sys.modules


os.register_at_fork(after_in_child=_note_fork)
# Loading changes `sys.modules` for a moment.
LOADING = ForkSafeLock()
