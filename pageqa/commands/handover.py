"""Passing a command on to the code of the project or export that it is about."""

from importlib import import_module
from pathlib import Path
from typing import Any

import typer
from packaging.version import Version
from typer.core import TyperGroup

from pageqa.own_code import own_pageqa
from pageqa.project.release import Release
from pageqa.source import VERSION, is_checkout
from pipeline.errors import print_note, short_errors

_ARGUMENTS = "pageqa.arguments"


class Commands(TyperGroup):
    """It keeps the command line for `hand_over`, and shows any command's failure briefly."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        ctx.meta[_ARGUMENTS] = list(args)
        return super().parse_args(ctx, args)

    def invoke(self, ctx: Any) -> Any:
        with short_errors():
            return super().invoke(ctx)


def hand_over(context: typer.Context, folder: Path) -> None:
    """If the folder has code of its own, run the same command line there, and exit."""
    own = own_pageqa(folder)
    if not own:
        return
    version = Release.of_project(folder).version if (folder / "dvc.yaml").is_file() else VERSION
    if not is_checkout(folder) and Version(version) < Version(VERSION):
        print_note(
            f"this project runs its own copy of pageqa {version}. `pageqa upgrade` brings "
            f"it to {VERSION}."
        )
    import_module(f"{own.__name__}.cli").app(context.meta[_ARGUMENTS], prog_name="pageqa")
