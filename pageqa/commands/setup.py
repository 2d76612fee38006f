"""`pageqa init` and `pageqa preset`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from pageqa.commands.handover import hand_over
from pageqa.project.git import Git
from pageqa.project.release import create_project
from pipeline.corpus.params.source import GENERATED
from pipeline.corpus.sources import is_url
from pipeline.errors import PageqaError, print_warning
from pipeline.layout import SEARCH_LOCK, SEARCH_PIPELINE
from pipeline.presets import FOR_SEARCH, Preset, apply_preset


def init(folder: Annotated[Path, typer.Argument(metavar="DIR")]) -> None:
    """Make a git and DVC project in DIR, set to the demo preset."""
    from pageqa.project.repository import note_unrun_search

    create_project(folder)
    note_unrun_search(folder.resolve())
    # In a commit of its own, as `pageqa upgrade` merges from one that holds the release alone.
    Git(folder).run("add", SEARCH_LOCK)
    Git(folder).run("commit", "-m", "Note that search has not run")
    print(f"Ready. Next: cd {shlex.quote(str(folder))} && dvc repro")


def preset(
    context: typer.Context,
    name: Preset,
    source: Annotated[
        str | None, typer.Option(metavar="DIR_OR_URL", help="Amazon's raw files, or your own.")
    ] = None,
) -> None:
    """Rewrite the values in ./params.yaml, keeping its comments and `tables`."""
    hand_over(context, Path())

    from pageqa.project.repository import note_unrun_search
    from pageqa.project.source_check import source_problems

    if source is not None and source != GENERATED and not is_url(source):
        folder = Path(source).expanduser()
        if not folder.is_dir():
            raise PageqaError(f"--source {source} is neither a folder nor an http(s) URL")
    apply_preset(Path("params.yaml"), name, source)
    note_unrun_search(Path.cwd())
    lacks = source_problems(name) if source is not None else []
    for problem in lacks:
        print_warning(problem)
    target = f" {SEARCH_PIPELINE}" if name in FOR_SEARCH else ""
    first = "put that right, in the folder or in params.yaml, then " if lacks else ""
    print(f"params.yaml now holds the {name.value} preset. Next: {first}dvc repro{target}")
