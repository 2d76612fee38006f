"""`pageqa study`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from pageqa.commands.options import Json


def study(
    votes: Annotated[Path, typer.Argument(help="The crowd study's AMT_results.csv.")],
    as_json: Json = False,
) -> None:
    """Recompute the search paper's table of preferences between explanations, with κ."""
    from pipeline.reporting.tables import as_markdown
    from pipeline.search.study.crowd import read_votes
    from pipeline.search.study.preferences import preferences
    from pipeline.search.study.tables import preference_table

    found = {name: preferences([*cases.values()]) for name, cases in read_votes(votes).items()}
    table = preference_table("Preferences between explanations in the crowd study", found)
    print(json.dumps(found) if as_json else as_markdown(table, synthetic=False).rstrip())
