"""`pageqa export`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from pageqa.commands.handover import hand_over
from pageqa.commands.options import Category, Seed, System
from pageqa.source import code_files


def export(
    context: typer.Context,
    folder: Annotated[Path, typer.Argument(metavar="DIR")],
    with_evidence: Annotated[
        bool, typer.Option("--with-evidence", help="Add all posts, for --asin and --user.")
    ] = False,
    category: Category = None,
    system: System = None,
    seed: Seed = None,
) -> None:
    """Write a trained system to DIR, as one folder that needs no project."""
    hand_over(context, Path())

    from pageqa.folders import Project
    from pageqa.project.release import has_own_code
    from pipeline.answering.export import write_export

    project = Project(Path(), category)
    trained = project.trained(system, seed)
    code = code_files(Path()) if has_own_code(Path()) else {}
    write_export(trained, folder, project.snapshot() if with_evidence else None, code)
    print(f"Exported {trained.system}. Use it with --model {shlex.quote(str(folder))}")
    if code:
        print("It holds this project's code, which runs when it is opened.")
