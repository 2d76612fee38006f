"""Ray's side of a run: starting or joining it, and sharing out its cores and GPUs."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from unittest.mock import patch

from pageqa.running import worker
from pipeline.errors import PageqaError, missing_extra
from pipeline.runtime.parallel import core_count

LOCAL_SETTINGS = {
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # On any system, this keeps Ray on loopback.
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_worker_niceness": "0",
}
SMALLEST_OBJECT_STORE = 80 * 2**20  # Stages pass files, and no objects.


@dataclass(frozen=True)
class Shares:
    jobs: int  # Stages at once.
    threads: int  # For each.
    gpus: int  # For each that uses a device.


def share_out(
    nodes: list[dict[str, float]], jobs: int | None, threads: int | None, gpus: int, widest: int = 0
) -> Shares:
    """`nodes` holds each one's resources, and `gpus` is what a stage would like.

    `widest` is how many models could train at once. By default no cores wait for more than that.
    """
    cores = [int(node["CPU"]) for node in nodes if node.get("CPU", 0) >= 1]
    on_nodes = [int(node.get("GPU", 0)) for node in nodes]
    if not cores:
        raise PageqaError("no node of the cluster has a core to offer")
    if not any(on_nodes):
        gpus = 0
    if gpus > max(on_nodes):
        raise PageqaError(f"train.processes is {gpus}, and no node has over {max(on_nodes)} GPUs")
    if not jobs:
        jobs = sum(count // gpus for count in on_nodes) if gpus else sum(cores) // (threads or 1)
        jobs = min(jobs, widest) if widest and not threads else jobs
    if not threads:
        # The most with which that many stages fit, as a stage cannot span nodes.
        sizes = range(1, min(cores) + 1)
        threads = max((n for n in sizes if sum(each // n for each in cores) >= jobs), default=1)
    if threads > max(cores):
        raise PageqaError(f"OMP_NUM_THREADS is {threads}, and no node has over {max(cores)} cores")
    return Shares(jobs, threads, gpus)


class Cluster:
    def __init__(self, ray: Any, shares: Shares) -> None:
        self.shares, self._ray = shares, ray
        ray.cloudpickle.register_pickle_by_value(worker)
        self._run = ray.remote(max_retries=0)(worker.run_commands)

    def start(
        self,
        commands: list[str],
        folder: Path,
        log: Path,
        settings: dict[str, str],
        uses_device: bool,
    ) -> object:
        gpus = self.shares.gpus if uses_device else 0
        settings = settings | {"OMP_NUM_THREADS": str(self.shares.threads)}
        if not gpus:
            settings["CUDA_VISIBLE_DEVICES"] = ""
        task = self._run.options(num_cpus=self.shares.threads, num_gpus=gpus)
        return task.remote(commands, folder, log, settings)

    def finished(self, tasks: list[object], seconds: float) -> list[object]:
        return self._ray.wait(tasks, timeout=seconds)[0]

    def failure_of(self, task: object) -> str | None:
        """Empty if it succeeded, and None if its node or worker was lost."""
        try:
            return self._ray.get(task)
        except self._ray.exceptions.RayTaskError as error:
            return str(error.cause)
        except self._ray.exceptions.RayError:
            return None


@contextmanager
def open_cluster(
    address: str | None, jobs: int | None, gpus: int, widest: int
) -> Iterator[Cluster]:
    wanted = os.environ.get("OMP_NUM_THREADS", "")
    threads = int(wanted) if wanted.isdecimal() else None
    if not address:
        os.environ.update(LOCAL_SETTINGS)  # Ray reads them on import.
    try:
        import ray
    except ImportError:
        raise missing_extra("`pageqa run`", "Ray", "ray") from None
    quiet: dict[str, Any] = {"logging_level": logging.ERROR, "log_to_driver": False}
    try:
        if address:
            ray.init(address, **quiet)
        else:
            with without_api_server():
                ray.init(
                    "local",
                    num_cpus=max(core_count(), (jobs or 1) * (threads or 1)),
                    object_store_memory=SMALLEST_OBJECT_STORE,
                    **quiet,
                )
    except (ConnectionError, RuntimeError, ValueError) as error:
        raise PageqaError(f"cannot reach Ray at {address or 'this machine'}: {error}") from error
    try:
        nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
        yield Cluster(ray, share_out(nodes, jobs, threads, gpus, widest))
    finally:
        ray.shutdown()


def without_api_server() -> Any:
    """Even with usage statistics off, it calls clouds' metadata services. No option stops it."""
    return patch("ray._private.node.Node.start_api_server")
