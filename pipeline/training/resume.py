"""Where an interrupted run carries on from, in either pipeline."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple


class ResumePoint(NamedTuple):
    path: Path  # Not a declared output, which DVC would delete before each run.
    key: str  # A hash of the run's params, data and code. Another run's file must be ignored.


@contextmanager
def resumable(path: Path, *made_from: object) -> Iterator[ResumePoint]:
    """Write the outputs inside the block, as the file is deleted when it ends without an error."""
    yield ResumePoint(path, hashlib.sha256(repr(made_from).encode()).hexdigest())
    path.unlink(missing_ok=True)
