"""The `pageqa` command. Each of its commands imports heavy packages only once it runs."""

import sys
from io import TextIOWrapper

import typer

from pageqa.commands import (
    answer,
    check,
    compare,
    export,
    gaps,
    overview,
    run,
    score,
    search,
    serve,
    setup,
    store,
    upgrade,
)
from pageqa.commands.handover import Commands

app = typer.Typer(
    cls=Commands,
    help="Personalised answers to product questions, and explainable product search. "
    "Researchers start with `init`, and shops with `index`.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


@app.callback()
def _print_any_text() -> None:
    """Reviews hold characters that a terminal's encoding may lack."""
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")


app.command()(setup.init)
app.command()(setup.preset)
app.command()(upgrade.upgrade)
app.command()(upgrade.deps)
app.command()(run.run)
app.command()(compare.compare)
app.command()(answer.answer)
app.command()(overview.overview)
app.command("list")(export.list_items)
app.command()(export.export)
app.command()(store.index)
app.command()(store.remove)
app.command()(serve.serve)
app.command()(check.check)
app.command()(gaps.gaps)
app.command()(score.score)
app.command()(search.search)
app.command()(search.study)
