"""Passing a command on to the code of the project or export that it is about."""

import sys
from importlib import import_module
from pathlib import Path
from typing import Any

import typer
from packaging.version import Version
from typer.core import TyperGroup

from pageqa.own_code import own_pageqa
from pageqa.project.release import Release
from pageqa.source import VERSION, is_checkout
from pipeline.errors import short_errors

_ARGUMENTS = "pageqa.arguments"


class RemembersArguments(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        ctx.meta[_ARGUMENTS] = list(args)
        return super().parse_args(ctx, args)


def hand_over(context: typer.Context, folder: Path) -> None:
    """If the folder has code of its own, run the same command line there, and exit."""
    with short_errors():
        own = own_pageqa(folder)
        if not own:
            return
        version = Release.of_project(folder).version if (folder / "dvc.yaml").is_file() else VERSION
    if not is_checkout(folder) and Version(version) < Version(VERSION):
        print(
            f"note: this project runs its own copy of pageqa {version}. `pageqa upgrade` brings "
            f"it to {VERSION}.",
            file=sys.stderr,
        )
    import_module(f"{own.__name__}.cli").app(context.meta[_ARGUMENTS], prog_name="pageqa")
