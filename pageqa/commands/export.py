"""`pageqa export` and `pageqa list`."""

import json
import shlex
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from tabulate import tabulate

from pageqa.commands.handover import hand_over
from pageqa.commands.options import Category, Json, Model, Seed, System
from pageqa.commands.terminal import printable
from pageqa.source import code_files
from pipeline.errors import PageqaError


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


class Listing(StrEnum):
    PRODUCTS = "products"
    USERS = "users"
    QUESTIONS = "questions"
    QUERIES = "queries"


def list_items(
    context: typer.Context,
    what: Listing,
    search: Annotated[str, typer.Option(help="Only those whose id or text holds this.")] = "",
    limit: Annotated[int, typer.Option(min=0, max=10**9, help="0 lists them all.")] = 10,
    as_json: Json = False,
    model: Model = Path(),
    category: Category = None,
) -> None:
    """List products, users, test questions or search queries to try, the best known first."""
    hand_over(context, model)

    from pageqa.folders import open_folder

    rows = open_folder(model, category).listing(what, printable(search), limit)
    if not rows:
        cause = f"match {search!r}" if search else "are known, as the data has no such ids"
        raise PageqaError(f"no {what} {cause}")
    if as_json:
        print("\n".join(map(json.dumps, rows)))
    else:
        cells = [[printable(str("" if v is None else v)) for v in row.values()] for row in rows]
        print(tabulate(cells, list(rows[0]), "plain", disable_numparse=True))
