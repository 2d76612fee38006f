"""`pageqa check`."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer
from tabulate import tabulate

from pageqa.commands.handover import hand_over
from pageqa.commands.options import Json, StoreFolder, System
from pipeline.errors import PageqaError

LEGEND = """
Verdicts: answers with a yes or a no, to questions on which the customers agreed.
Agreement: how many of those say the same. It is worth something only if it beats always yes.
Other answers need a reader: put yes or no under `right` in {sheet}, and run this with --rated."""


def check(
    context: typer.Context,
    store: StoreFolder,
    questions: Annotated[int, typer.Option(min=0, help="How many to try. 0 tries all.")] = 300,
    sheet: Annotated[Path, typer.Option(metavar="FILE", help="To write.")] = Path("check.csv"),
    rated: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Sum up a filled sheet instead.")
    ] = None,
    system: System = None,
    as_json: Json = False,
) -> None:
    """Answer a store's past questions without their own answers, and show how that goes."""
    hand_over(context, store)

    from pipeline.answering.backtest import rated_by_threshold

    rows = rated_by_threshold(rated) if rated else _run(store, questions, sheet, system)
    if as_json:
        print("\n".join(map(json.dumps, rows)))
        return
    headers = [name.replace("_", " ").capitalize() for name in rows[0]]
    cells = [[_cell(name, value) for name, value in row.items()] for row in rows]
    print(tabulate(cells, headers, "plain", disable_numparse=True))
    if not rated:
        print(LEGEND.format(sheet=sheet))


def _run(store: Path, questions: int, sheet: Path, system: str | None) -> list[dict[str, Any]]:
    from pageqa.folders import StoreFolder
    from pipeline.answering.backtest import (
        by_threshold,
        past_threads,
        run_trials,
        threshold_in_use,
        write_check_sheet,
    )

    folder = StoreFolder(store.expanduser())
    threads = past_threads(folder.store(), questions)
    if sheet.exists():
        raise PageqaError(f"{sheet} exists, and may hold ratings. Name another with --sheet.")
    sheet.parent.mkdir(parents=True, exist_ok=True)
    trained = folder.answering(system, None)
    trials = list(run_trials(trained, folder.store(), threads))
    write_check_sheet(sheet, trials)
    return by_threshold(trials, threshold_in_use(trained))


def _cell(name: str, value: Any) -> str:
    if name == "in_use":
        return "*" if value else ""
    if name == "always_yes" and value:
        return f"{value['mean']:.0%}"
    if isinstance(value, dict):
        return "{mean:.0%} [{low:.0%}, {high:.0%}]".format(**value)
    if name == "coverage":
        return f"{value:.0%}"
    return "" if value is None else f"{value:g}"
