"""The options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

Model = Annotated[Path, typer.Option(metavar="DIR", help="A project, or an exported model.")]
Category = Annotated[str | None, typer.Option(help="Needed if the project has several.")]
System = Annotated[str | None, typer.Option(help="By default page, or else the last one listed.")]
Seed = Annotated[int | None, typer.Option(help="By default the first one listed.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON, one object on each line.")]
