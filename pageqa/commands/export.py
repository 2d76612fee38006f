"""`pageqa export`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from pageqa.commands.options import Category, Seed, System
from pipeline.errors import short_errors


def export(
    folder: Annotated[Path, typer.Argument(metavar="DIR")],
    with_evidence: Annotated[
        bool, typer.Option("--with-evidence", help="Add all posts, for --asin and --user.")
    ] = False,
    category: Category = None,
    system: System = None,
    seed: Seed = None,
) -> None:
    """Write a trained model to DIR, as one folder that needs no project."""
    from pageqa.folders import Project
    from pipeline.serving.manifest import write_export

    with short_errors():
        project = Project(Path(), category)
        trained = project.trained(system, seed)
        write_export(trained, folder, project.index_file() if with_evidence else None)
    print(f"Exported {trained.manifest.system}. Use it with --model {shlex.quote(str(folder))}")
