"""The state from which an interrupted run carries on."""

import hashlib
import os
import sys
import zipfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch

from pipeline.files import staged


def fingerprint(files: Iterable[Path], *facts: object) -> str:
    digest = hashlib.sha256(repr(facts).encode())
    for path in files:
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


@dataclass(frozen=True)
class Checkpoint:
    path: Path
    key: str  # The fingerprint of the run's params, data and code.
    every: int

    def load(self) -> dict[str, Any] | None:
        if not self.path.exists():
            return None
        if not self._intact():
            print(f"{self.path} is damaged; training from the start", file=sys.stderr)
            return None
        state = torch.load(self.path, map_location="cpu", weights_only=True)
        if state.get("key") != self.key:
            print(
                f"{self.path} is from other params, data or code; training from the start",
                file=sys.stderr,
            )
            return None
        return state

    def save(self, state: dict[str, Any]) -> None:
        with staged(self.path) as draft, draft.open("wb") as file:
            try:
                torch.save({"key": self.key, **state}, file)
            except RuntimeError as error:
                # torch reports a full disk as a position mismatch, raised on top of the cause.
                raise error.__context__ or error from None
            file.flush()
            os.fsync(file.fileno())

    def _intact(self) -> bool:
        """torch.load ignores the archive's checksums."""
        try:
            with zipfile.ZipFile(self.path) as archive:
                return archive.testzip() is None
        except zipfile.BadZipFile:
            return False
