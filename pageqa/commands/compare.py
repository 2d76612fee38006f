"""`pageqa compare`."""

import json
import sys
from typing import Annotated

import typer

from pageqa.commands.options import Json
from pipeline.errors import PageqaError, print_note

REGRESSION, CANNOT_COMPARE = 1, 2
COMMIT = '`git add --all && git commit -m "Add a baseline"`'


def compare(
    revisions: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[A [B ...]]",
            help="Commits, experiments or `workspace`. By default HEAD and the workspace. "
            "Three or more are ranked.",
        ),
    ] = None,
    sweep: Annotated[
        bool, typer.Option("--sweep", help="Rank the experiments of commit A, by default HEAD.")
    ] = False,
    check: Annotated[
        bool, typer.Option("--check", help="Exit with 1 if B is significantly worse than A.")
    ] = False,
    system: Annotated[list[str] | None, typer.Option(help="Only this one. Repeatable.")] = None,
    metric: Annotated[list[str] | None, typer.Option(help="Only this one. Repeatable.")] = None,
    margin: Annotated[
        float,
        typer.Option(
            min=0, help="With one seed, the share of a score that may be training's luck."
        ),
    ] = 0.1,
    as_json: Json = False,
) -> None:
    """Compare revisions or experiments, with intervals and p-values."""
    from pageqa.project.history import WORKSPACE, read_revision, read_sweep
    from pageqa.project.repository import open_repository
    from pipeline.comparing import output
    from pipeline.comparing.revisions import Choice, compare_revisions, rank_revisions
    from pipeline.reporting.tables import as_markdown, markdown_text

    names, choice = revisions or ["HEAD"], Choice(system or [], metric or [], margin)
    is_ranking = sweep or len(names) > 2
    try:
        if check and is_ranking:
            raise PageqaError("--check takes two revisions, and no ranking")
        with open_repository() as repo:
            if sweep:
                found = [each for name in names for each in read_sweep(repo, name)]
            else:
                names = [*names, WORKSPACE] if len(names) == 1 else names
                found = [read_revision(repo, name) for name in names]
        if unscored := [each.name for each in found[0 if is_ranking else 1 :] if not each.scores]:
            raise PageqaError(f"{unscored[0]} has no scores. Run `dvc repro`, then {COMMIT}.")
        if is_ranking:
            comparison = rank_revisions(found, choice)
        else:
            comparison = compare_revisions(found[0], found[1], choice)
            if names == ["HEAD", WORKSPACE] and not found[0].scores:
                advice = f"Commit these results as the baseline, with {COMMIT}."
                print_note(f"HEAD has no scores to compare with. {advice}")
    except PageqaError as error:
        print(f"error: {error}", file=sys.stderr)
        raise typer.Exit(CANNOT_COMPARE) from error
    if as_json:
        print(json.dumps(output.as_json(comparison), allow_nan=False, default=str))
    else:
        make = output.ranking_tables if is_ranking else output.comparison_tables
        notes = [f"{markdown_text(note)}\n" for note in comparison.notes]
        tables = [as_markdown(table, synthetic=False) for table in make(comparison, margin)]
        print("\n".join([*notes, *tables]), end="")
    if check and comparison.regressions:
        raise typer.Exit(REGRESSION)
    if check and found[1].unrun_changes:
        raise typer.Exit(CANNOT_COMPARE)
