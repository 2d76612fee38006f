"""Fail if dvc.lock does not describe the code, params and metrics in this checkout.

`dvc status` will not do: in a fresh clone it reports every artifact as changed. Nor will running
the pipeline and comparing, as trained weights differ between machines.
"""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from dvc.repo import Repo
from ruamel.yaml import YAML

UNTRACKED = ("data", "artifacts")


def changed_in_git(repo: Repo) -> Iterator[str]:
    for stage, changes in repo.status().items():
        for change in changes:
            if isinstance(change, str):
                yield f"{stage}: {change}"
                continue
            for paths in change.values():
                yield from (f"{stage}: {p}" for p in paths if Path(p).parts[0] not in UNTRACKED)


def built_from_other_inputs(repo: Repo, locked: dict[str, Any]) -> Iterator[str]:
    """A partial run leaves later stages with hashes that their inputs no longer have."""
    made = {out["path"]: out["md5"] for stage in locked.values() for out in stage["outs"]}
    for name, stage in locked.items():
        for dep in stage["deps"]:
            if made.get(dep["path"], dep["md5"]) != dep["md5"]:
                yield f"{name}: {dep['path']}"


def main() -> None:
    locked = YAML(typ="safe").load(Path("dvc.lock"))["stages"]
    with Repo() as repo:
        stale = [*changed_in_git(repo), *built_from_other_inputs(repo, locked)]
    if stale:
        sys.exit(
            "\n  ".join(["dvc.lock is stale. Run `make repro` and commit the result.", *stale])
        )
    print("dvc.lock is current.")


if __name__ == "__main__":
    main()
