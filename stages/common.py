"""What all stages share: where things live, and how a stage is run."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import typer

from pipeline.errors import short_errors

SETTINGS = Path("artifacts/settings")
TABLES = Path("metrics/tables")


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


def run(main: Callable[..., None]) -> None:
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
    app.command()(main)
    with short_errors():
        app()
