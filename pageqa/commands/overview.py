"""`pageqa overview`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from pageqa.answerer import Answerer
from pageqa.commands.handover import hand_over
from pageqa.commands.options import Category, Json, Model
from pageqa.commands.terminal import show_overview


def overview(
    context: typer.Context,
    asin: Annotated[str, typer.Option(help="The product.", show_default=False)],
    user: Annotated[str | None, typer.Option(help="What they write about comes first.")] = None,
    history: Annotated[
        list[str] | None, typer.Option(help="In place of the user's posts. Repeatable.")
    ] = None,
    as_json: Json = False,
    model: Model = Path(),
    category: Category = None,
) -> None:
    """Show what customers say about a product: its aspects, with people for and against."""
    hand_over(context, model)
    found = Answerer(model, category=category).overview(asin, user=user, history=history)
    print(json.dumps(asdict(found)) if as_json else "\n".join(show_overview(found)))
