"""A sweep, as DVC's queued experiments."""

import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from pageqa.project.repository import open_repository
from pipeline.errors import PageqaError
from pipeline.runtime.parallel import core_count


def run_experiments(targets: Sequence[str], overrides: Sequence[str], jobs: int) -> None:
    threads = os.environ.get("OMP_NUM_THREADS") or str(max(1, core_count() // jobs))
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
    env = os.environ | {"OMP_NUM_THREADS": threads, "PATH": path}
    settings = [f"--set-param={override}" for override in overrides]
    failed_before = _failed_experiments()
    # Without a target, each experiment warns of every output of a pipeline that has not run.
    for arguments in (["--queue", *settings, "--", *targets], ["--run-all", f"--jobs={jobs}"]):
        done = subprocess.run([sys.executable, "-m", "dvc", "exp", "run", *arguments], env=env)
        if done.returncode:
            raise PageqaError("the sweep failed. `dvc queue status` lists its experiments.")
    if failed := sorted(_failed_experiments() - failed_before):  # DVC exits with 0 all the same.
        raise PageqaError(
            f"{', '.join(failed)} failed, and will not be ranked. `dvc queue logs NAME` says why."
        )


def _failed_experiments() -> set[str]:
    with open_repository() as repo:
        entries = (result.entry for result in repo.experiments.celery_queue.iter_failed())
        return {entry.name or entry.stash_rev for entry in entries}
