"""`pageqa upgrade` and `pageqa deps`."""

import textwrap
from pathlib import Path
from typing import Annotated

import typer

from pageqa.commands.handover import hand_over
from pageqa.project.upgrade import Upgrade, run_module, stale_stages
from pipeline.errors import PageqaError
from pipeline.layout import SEARCH_PIPELINE
from pipeline.params import PARAMS, read_yaml


def upgrade() -> None:
    """Bring the project in this folder to the installed version, keeping your changes."""
    merge = Upgrade(Path())
    if merge.old == merge.new:
        print(f"The project has pageqa {merge.new.version} already.")
        message = "List each stage's code"
    else:
        _require_none(merge.start_merge())
        print(f"Merged pageqa {merge.new.version}, in place of {merge.old.version}.")
        message = f"Upgrade to pageqa {merge.new.version}"
    try:
        run_module(Path(), "stages.deps")  # The user's own imports count too.
    finally:
        merge.commit(message)
    try:
        _show(stale_stages(Path()))
    except PageqaError as error:
        raise PageqaError(f"the upgrade is done, but the pipeline cannot run: {error}") from None


def _require_none(conflicts: list[str]) -> None:
    if conflicts:
        listed = "".join(f"\n  {path}" for path in conflicts)
        raise PageqaError(
            f"your changes conflict with the new version's in:{listed}\n"
            "Resolve them, `git add` and `git commit`, then run `pageqa upgrade` again to see what "
            "will rerun. Or go back with `git merge --abort`."
        )


def _show(stages: list[str]) -> None:
    prefix = f"{SEARCH_PIPELINE}:"
    by_command = {
        "dvc repro": [name for name in stages if not name.startswith(prefix)],
        f"dvc repro {SEARCH_PIPELINE}": [
            name.removeprefix(prefix) for name in stages if name.startswith(prefix)
        ],
    }
    for command, names in by_command.items():
        if not names:
            print(f"`{command}` will rerun no stage.")
            continue
        print(f"`{command}` will rerun these stages, and any whose inputs then change:")
        listed = textwrap.fill(", ".join(names), 98, break_on_hyphens=False)
        print(textwrap.indent(listed, "  "))
    if any("train@" in name for name in stages):
        print("A model among them answers again once it is retrained. Exports need nothing.")


def deps(
    context: typer.Context,
    check: Annotated[bool, typer.Option("--check", help="Only fail if a list is stale.")] = False,
) -> None:
    """Write each stage's code dependencies into the dvc.yaml files, from its imports."""
    hand_over(context, Path())
    read_yaml(PARAMS)  # This says so if the folder is no project.
    print(run_module(Path(), "stages.deps", "--check" if check else "--no-check"), end="")
