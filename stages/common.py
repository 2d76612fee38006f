"""How a stage is run."""

import gc
import logging
from collections.abc import Callable

import typer

from pipeline.errors import short_errors


def run(main: Callable[..., None]) -> None:
    log = logging.getLogger("pageqa")
    log.setLevel(logging.INFO)
    log.addHandler(logging.StreamHandler())
    log.propagate = False
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
    app.command()(main)
    try:
        with short_errors():
            app()
    finally:
        # Or on exit the collector walks torch's million objects, a fifth of a short stage's time.
        gc.freeze()
