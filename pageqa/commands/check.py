"""`pageqa check`."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from tabulate import tabulate

from pageqa.commands.handover import hand_over
from pageqa.commands.options import Json, StoreFolder, System
from pageqa.commands.terminal import printable
from pipeline.errors import PageqaError, print_note

if TYPE_CHECKING:
    from pipeline.answering.backtest import Row, Thread
    from pipeline.store.reading import Store

OF_VERDICTS = ("verdicts", "agreement", "always_yes")
VERDICTS_LEGEND = """
Verdicts: answers with a yes or a no, to questions on which the customers agreed.
Agreement: how many of those say the same. It is worth something only if it beats always yes."""
MOST_LISTED = 10  # Of each kind of change.


def check(
    context: typer.Context,
    store: StoreFolder,
    questions: Annotated[
        str,
        typer.Option(metavar="N|FILE", help="So many past questions (0 for all), or your list."),
    ] = "300",
    asin: Annotated[
        list[str] | None, typer.Option(help="For a list that names no product. Repeatable.")
    ] = None,
    sheet: Annotated[
        Path, typer.Option(metavar="FILE", help="To write. Its ratings are reused.")
    ] = Path("check.csv"),
    earlier: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Another sheet to compare with.")
    ] = None,
    rated: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Sum up a filled sheet instead.")
    ] = None,
    system: System = None,
    as_json: Json = False,
) -> None:
    """Answer your own questions or a store's past ones, and show how that goes and what changed."""
    hand_over(context, store)

    from pageqa.folders import StoreFolder
    from pipeline.answering import backtest
    from pipeline.answering.changes import compared, earlier_rows, save_sheet
    from pipeline.answering.worksheets import require_csv

    if rated:
        _print_table(backtest.rated_by_threshold(rated), as_json)
        return
    folder = StoreFolder(store.expanduser())
    threads = _threads(folder.store(), questions, asin or [])
    require_csv(sheet)
    if earlier and not earlier.is_file():
        raise PageqaError(f"--earlier: there is no file {earlier}")
    before = earlier_rows(sheet, earlier)
    sheet.parent.mkdir(parents=True, exist_ok=True)
    trained = folder.answering(system, None)
    trials = list(backtest.run_trials(trained, folder.store(), threads))
    in_use = backtest.threshold_in_use(trained)
    rows = [backtest.row_of(number, each, in_use or 0) for number, each in enumerate(trials, 1)]
    rows = list(compared(rows, before, in_use or 0))
    if aside := save_sheet(sheet, rows):
        print_note(f"The sheet as it was is now {aside}.")

    table = backtest.by_threshold(trials, in_use)
    if as_json:
        _print_table([*table, *(_as_change(row) for row in rows if row.cells["change"])], as_json)
        return
    has_past = any(thread.answers for thread in threads)
    _print_table(table, as_json, left_out=() if has_past else OF_VERDICTS)
    if has_past:
        print(VERDICTS_LEGEND)
    if before:
        _print_changes(rows)
    ratings = [row.is_right for row in rows if row.percent is not None]
    print(
        f"\nAnswers that keep their rating: {len(ratings) - ratings.count(None):,}. "
        f"To rate: {ratings.count(None):,}.\n"
        f"Put yes or no under `right` in {sheet}, and run this with --rated {sheet}."
    )


def _threads(store: "Store", questions: str, asins: list[str]) -> list["Thread"]:
    from pipeline.answering.backtest import past_threads
    from pipeline.answering.question_list import listed_threads

    if not questions.strip().isdecimal():
        return listed_threads(Path(questions).expanduser(), [*map(str.strip, asins)], store)
    if asins:
        raise PageqaError("--asin is for your own list. Give that as --questions FILE.")
    return past_threads(store, int(questions))


def _as_change(row: "Row") -> dict[str, Any]:
    shown = {name: row.cells[name] for name in ("change", "question", "answer")}
    return shown | {"asin": row.product, "earlier_answer": row.cells["earlier answer"]}


def _print_changes(rows: Sequence["Row"]) -> None:
    from pipeline.answering.changes import CHANGES

    if not any(row.cells["change"] for row in rows):
        print("\nNo answer that shoppers get has changed.")
    for change in CHANGES:
        if found := [row for row in rows if row.cells["change"] == change]:
            print(f"\n{change.capitalize()}: {len(found):,}")
            for row in found[:MOST_LISTED]:
                print(printable(f"  {row.product}: {row.cells['question']}"))
            if found[MOST_LISTED:]:
                print("  The sheet has the others, under `change`.")


def _print_table(rows: list[dict[str, Any]], as_json: bool, left_out: Sequence[str] = ()) -> None:
    if as_json:
        print("\n".join(map(json.dumps, rows)))
        return
    names = [name for name in rows[0] if name not in left_out]
    headers = [name.replace("_", " ").capitalize() for name in names]
    cells = [[_cell(name, row[name]) for name in names] for row in rows]
    print(tabulate(cells, headers, "plain", disable_numparse=True))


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
