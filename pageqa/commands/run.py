"""`pageqa run`."""

from contextlib import ExitStack
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pipeline.errors import PageqaError
from pipeline.layout import MAIN_PIPELINE

if TYPE_CHECKING:
    from pageqa.running.cluster import Cluster


def run(
    targets: Annotated[
        list[str] | None, typer.Argument(help="Stages or dvc.yaml files, as for `dvc repro`.")
    ] = None,
    jobs: Annotated[
        int | None,
        typer.Option("--jobs", "-j", min=1, help="Stages at once. By default, one a GPU or core."),
    ] = None,
    address: Annotated[
        str | None, typer.Option(help="HOST:PORT of a Ray cluster that shares this folder.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", "-f", help="Run unchanged stages too.")] = False,
    overrides: Annotated[
        list[str] | None,
        typer.Option(
            "--set-param",
            "-S",
            help="Then queue and run experiments, such as model.num_topics=5,20.",
        ),
    ] = None,
) -> None:
    """Do what `dvc repro` does, with independent stages side by side."""
    from pageqa.running.experiments import run_experiments

    targets = targets or [MAIN_PIPELINE]
    if overrides and address:
        raise PageqaError("DVC runs experiments on this machine, so -S takes no --address")
    _reproduce(targets, jobs, address, force)
    if overrides:
        run_experiments(targets, overrides, jobs or 1)


def _reproduce(targets: list[str], jobs: int | None, address: str | None, force: bool) -> None:
    from pageqa.project.repository import open_repository
    from pageqa.running.cluster import open_cluster
    from pageqa.running.ledger import open_ledger
    from pageqa.running.scheduler import Scheduler

    with open_repository() as repo, open_ledger(repo, targets, force) as ledger, ExitStack() as ray:
        gpus = _gpus_for_a_stage(ledger.root)

        @cache
        def cluster() -> "Cluster":
            return ray.enter_context(open_cluster(address, jobs, gpus, ledger.widest))

        scheduler = Scheduler(ledger, cluster)
        failed = scheduler.run()
    print(scheduler.progress.summary())
    if failed:
        raise PageqaError(f"{', '.join(failed)} failed. The same command goes on from there.")


def _gpus_for_a_stage(root: Path) -> int:
    """Params that are wrong in any other way are left for `configure` to name."""
    from pipeline.params import read_yaml

    params = read_yaml(root / "params.yaml")

    def value(section: str, key: str, default: object) -> object:
        found = params.get(section)
        return found.get(key, default) if isinstance(found, dict) else default

    if value("train", "nodes", 1) != 1:
        raise PageqaError("train.nodes: `pageqa run` keeps each training on one node, so set 1")
    if value("run", "device", "auto") not in ("auto", "cuda"):
        return 0
    processes = value("train", "processes", 1)
    return processes if isinstance(processes, int) else 1
