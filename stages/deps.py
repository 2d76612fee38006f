"""`pageqa deps`. It is no stage, but like one it must run on the project's own code."""

import typer

from pipeline.errors import PageqaError, short_errors
from pipeline.tracking.dependencies import update_dependencies


def main(check: bool = False) -> None:
    outdated = update_dependencies(write=not check)
    if not outdated:
        print("Every stage lists the code that it imports.")
    elif check:
        raise PageqaError(f"the deps of {', '.join(outdated)} are stale. Run `pageqa deps`.")
    else:
        print(f"Rewrote the deps of {', '.join(outdated)}.")


if __name__ == "__main__":
    with short_errors():
        typer.run(main)
