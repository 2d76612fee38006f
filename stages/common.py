"""What all stages share: where things live, and how a stage is run."""

import gc
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import typer

from pipeline.errors import short_errors

SETTINGS = Path("artifacts/settings")
TABLES = Path("metrics/tables")
WORD_VECTORS = Path("data/vectors")


@dataclass(frozen=True)
class Paths:
    """One category's folders. dvc.yaml names the same ones."""

    category: str

    @property
    def links(self) -> Path:
        return Path("data/links", self.category)

    @property
    def raw(self) -> Path:
        return Path("data/raw", self.category)

    @property
    def artifacts(self) -> Path:
        return Path("artifacts", self.category)

    @property
    def metrics(self) -> Path:
        return Path("metrics", self.category)

    @property
    def results(self) -> list[Path]:
        """The files that the tables are made from."""
        metrics = self.metrics
        return [
            metrics / "dataset.json",
            self.artifacts / "analysis.json",
            metrics / "ratings.json",
        ]


def in_project(path: str) -> Path:
    """An experiment may run in a temporary copy of the project. DVC_ROOT is the real one."""
    return Path(os.environ.get("DVC_ROOT", ".")) / Path(path).expanduser()


class _Hider:
    def __init__(self, packages: tuple[str, ...]) -> None:
        self._packages = packages

    def find_spec(self, name: str, path: object, target: object = None) -> None:
        if name in self._packages:
            raise ModuleNotFoundError(f"{name} is hidden from this stage", name=name)


@contextmanager
def without(*packages: str) -> Iterator[None]:
    """Hide packages that spaCy or pyarrow would import just because they are installed.

    They take longer to import than a small stage takes to run.
    """
    hider = _Hider(packages)
    sys.meta_path.insert(0, hider)
    try:
        yield
    finally:
        sys.meta_path.remove(hider)


def run(main: Callable[..., None]) -> None:
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
    app.command()(main)
    # Importing torch makes a million objects, which the collector would walk again and again.
    gc.set_threshold(100_000)
    try:
        with short_errors():
            app()
    finally:
        gc.freeze()  # And once more on the way out.
