"""Fail if a dvc.lock does not describe the code, params and metrics in this checkout.

`dvc status` will not do: in a fresh clone it reports every artifact as changed. Nor will running
the pipeline and comparing, as trained weights differ between machines.
"""

import hashlib
import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from dvc.repo import Repo
from ruamel.yaml import YAML

from pipeline.layout import NOT_RUN

# Each pipeline's folder, and the stage that writes its settings.
PIPELINES = {Path(): "stages.configure", Path("stages/search"): "stages.search.configure"}
SETTINGS = ("artifacts/settings/", "artifacts/search-settings/")


def is_at_hand(path: str) -> bool:
    """Tracked by git, or just made again by `configure`."""
    return path.startswith(SETTINGS) or not path.startswith(("data/", "artifacts/"))


def changed_here(repo: Repo, folder: Path) -> Iterator[str]:
    for stage, changes in repo.status([str(folder / "dvc.yaml")]).items():
        for change in changes:
            if isinstance(change, str):
                yield f"{stage}: {change}"
                continue
            for paths in change.values():
                yield from (f"{stage}: {p}" for p in paths if is_at_hand(p))


def folder_hash(files: dict[str, str]) -> str:
    listing = [{"md5": files[name], "relpath": name} for name in sorted(files)]
    return hashlib.md5(json.dumps(listing).encode()).hexdigest() + ".dir"


def built_from_other_inputs(locked: dict[str, Any]) -> Iterator[str]:
    """A partial run leaves later stages with hashes that their inputs no longer have."""
    made = {out["path"]: out["md5"] for stage in locked.values() for out in stage["outs"]}
    for name, stage in locked.items():
        for dep in stage["deps"]:
            inside = {Path(p).name: made[p] for p in made if Path(p).parent == Path(dep["path"])}
            if made.get(dep["path"], folder_hash(inside) if inside else dep["md5"]) != dep["md5"]:
                yield f"{name}: {dep['path']}"


def main() -> None:
    locked: dict[str, Any] = {}
    stale: list[str] = []
    for folder, configure in PIPELINES.items():
        lock = folder / "dvc.lock"
        entries = YAML(typ="safe").load(lock)["stages"] if lock.exists() else {}
        if stages := {name: entry for name, entry in entries.items() if entry["cmd"] != NOT_RUN}:
            locked |= {str(folder / name): stage for name, stage in stages.items()}
            subprocess.run([sys.executable, "-m", configure], check=True)
            with Repo() as repo:
                stale += changed_here(repo, folder)
    if stale := [*stale, *built_from_other_inputs(locked)]:
        advice = "dvc.lock is stale. Run `make repro search` and commit the result."
        sys.exit("\n  ".join([advice, *stale]))
    print("dvc.lock is current.")


if __name__ == "__main__":
    main()
