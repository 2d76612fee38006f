"""The state from which an interrupted run carries on."""

import hashlib
import io
import os
import pickle
import sys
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
        try:
            state = torch.load(self.path, map_location="cpu", weights_only=True)
        except (RuntimeError, OSError, EOFError, pickle.UnpicklingError):
            print(f"{self.path} is damaged; training from the start", file=sys.stderr)
            return None
        if state.get("key") != self.key:
            print(
                f"{self.path} is from other params, data or code; training from the start",
                file=sys.stderr,
            )
            return None
        return state

    def save(self, state: dict[str, Any]) -> None:
        # Through memory, as torch.save would report a full disk as a position mismatch.
        buffer = io.BytesIO()
        torch.save({"key": self.key, **state}, buffer)
        with staged(self.path) as draft, draft.open("wb") as file:
            file.write(buffer.getbuffer())
            file.flush()
            os.fsync(file.fileno())
