"""The state from which an interrupted run carries on."""

import os
import sys
import zipfile
from typing import Any

import torch

from pipeline.io.files import staged
from pipeline.training.resume import ResumePoint


class Checkpoint:
    def __init__(
        self, resume: ResumePoint, every: int, device: torch.device, in_bf16: bool = False
    ) -> None:
        self.path, self.every = resume.path, every
        # Other arithmetic would not end with the weights of an unbroken run.
        self.key = f"{resume.key} torch={torch.__version__} {device.type} bf16={in_bf16}"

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
