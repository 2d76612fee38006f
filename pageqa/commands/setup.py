"""`pageqa init` and `pageqa preset`."""

import shlex
import shutil
from pathlib import Path
from typing import Annotated

import typer

from pageqa.commands.handover import hand_over
from pageqa.project.git import Git
from pageqa.project.release import create_project
from pipeline.config import load_params
from pipeline.corpus.params.source import GENERATED
from pipeline.corpus.readers.base import find_other_category, find_source
from pipeline.corpus.readers.registry import READERS
from pipeline.corpus.sources import Kind, is_url
from pipeline.errors import PageqaError, print_warning
from pipeline.layout import SEARCH_LOCK, SEARCH_PIPELINE
from pipeline.presets import FOR_SEARCH, OWN_PIPELINES, Preset, apply_preset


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

    if source is not None and source != GENERATED and not is_url(source):
        folder = Path(source).expanduser()
        if not folder.is_dir():
            raise PageqaError(f"--source {source} is neither a folder nor an http(s) URL")
    if name in OWN_PIPELINES and (source is None or not Path(source).is_dir()):
        raise PageqaError(f"the {name.value} preset needs --source, a folder with its data")
    apply_preset(Path("params.yaml"), name, source)
    _place_own_pipeline(name)
    note_unrun_search(Path.cwd())
    lacks = source_problems(name) if source is not None and name not in OWN_PIPELINES else []
    for problem in lacks:
        print_warning(problem)
    target = f" {SEARCH_PIPELINE}" if name in FOR_SEARCH else ""
    target = f" {OWN_PIPELINES[name]}" if name in OWN_PIPELINES else target
    first = "put that right, in the folder or in params.yaml, then " if lacks else ""
    print(f"params.yaml now holds the {name.value} preset. Next: {first}dvc repro{target}")


def _place_own_pipeline(chosen: Preset) -> None:
    for each, name in OWN_PIPELINES.items():
        pipeline = Path(name)
        if each is chosen:
            shutil.copyfile(pipeline.with_name("template.yaml"), pipeline)
        else:
            pipeline.unlink(missing_ok=True)


def source_problems(preset: Preset) -> list[str]:
    """What `data.source` lacks. These are no errors, as `categories` is often set afterwards."""
    params = load_params()
    if params.data.source == GENERATED or is_url(params.data.source):
        return []
    source = Path(params.data.source).expanduser()
    readers = {recipe.name: recipe.build() for recipe in READERS.recipes(params.sections())}
    problems = []
    for category in params.categories:
        try:
            _, found = find_source(readers, source, category, len(params.categories) == 1)
        except PageqaError as error:
            problems.append(str(error))
            continue
        if preset not in FOR_SEARCH:
            problems.append(found.no_questions)
        elif not found.files.get(Kind.META):
            problems.append(f"{source} has neither products nor a search benchmark.")
    others = (name for name in params.history.categories if name not in params.categories)
    if absent := [name for name in others if not find_other_category(readers, source, name)]:
        problems.append(f"{source} lacks these history.categories: {', '.join(absent)}")
    return list(filter(None, dict.fromkeys(problems)))
