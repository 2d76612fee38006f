"""The options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

Model = Annotated[Path, typer.Option(metavar="DIR", help="A project, an export or a store.")]
Category = Annotated[str | None, typer.Option(help="Needed if the project has several.")]
System = Annotated[str | None, typer.Option(help="By default page, or else the last one listed.")]
Seed = Annotated[int | None, typer.Option(help="By default the first one listed.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON, one object on each line.")]
StoreFolder = Annotated[Path, typer.Argument(metavar="STORE", help="The store's folder.")]
