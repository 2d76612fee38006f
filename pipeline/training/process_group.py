"""The processes that train one model together, under torchrun."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NoReturn

import torch
from torch import Tensor, distributed

from pipeline.errors import PageqaError
from pipeline.runtime.parallel import exit_with_parent
from pipeline.training.hardware import claim_gpus, pick_device, visible_gpus
from pipeline.training.params import RunSettings, TrainSettings

LAUNCHER = "PAGEQA_LAUNCHER"


@dataclass(frozen=True)
class ProcessGroup:
    device: torch.device
    rank: int = 0
    size: int = 1

    @property
    def is_leader(self) -> bool:
        """Only the leader reads checkpoints and writes files, so nodes need no shared disk."""
        return self.rank == 0

    def total(self, values: Tensor) -> Tensor:
        if self.size > 1:
            values = values.clone()
            distributed.all_reduce(values)
        return values

    def from_leader(self, value: Any) -> Any:
        box = [value]
        if self.size > 1:
            distributed.broadcast_object_list(box)
        return box[0]


def needs_torchrun(settings: TrainSettings) -> bool:
    return settings.processes * settings.nodes > 1 and "TORCHELASTIC_RUN_ID" not in os.environ


def restart_under_torchrun(settings: TrainSettings, run: RunSettings) -> NoReturn:
    """Run this `python -m` command again in each process. Later nodes need a NODE_RANK."""
    main = sys.modules["__main__"].__spec__
    assert main, "the stage must be run with python -m"
    # Port 0 is any free one, so that queued experiments can run side by side.
    rendezvous = ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    if settings.nodes > 1:
        rendezvous = [
            f"--node-rank={os.environ.get('NODE_RANK', '0')}",
            f"--master-addr={run.master_address}",
            f"--master-port={run.master_port}",
        ]
    sizes = [f"--nnodes={settings.nodes}", f"--nproc-per-node={settings.processes}"]
    torchrun = [sys.executable, "-m", "torch.distributed.run"]
    if run.device != "cpu" and (gpus := visible_gpus(torch.cuda.device_count())):
        os.environ["CUDA_VISIBLE_DEVICES"] = ",".join(claim_gpus(gpus, settings.processes))
    os.environ[LAUNCHER] = str(os.getpid())  # torchrun takes over this process and its id.
    os.execv(sys.executable, [*torchrun, *sizes, *rendezvous, "-m", main.name, *sys.argv[1:]])


@contextmanager
def join_group(settings: TrainSettings, run: RunSettings) -> Iterator[ProcessGroup]:
    if settings.processes * settings.nodes == 1:
        yield ProcessGroup(pick_device(run.device))
        return
    exit_with_parent(int(os.environ.get(LAUNCHER, os.getppid())))
    device = pick_device(run.device, int(os.environ["LOCAL_RANK"]))
    if device.type == "mps":
        raise PageqaError(
            "train.processes: MPS takes one process. Use 1, or set run.device to cpu."
        )
    distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")
    try:
        yield ProcessGroup(device, distributed.get_rank(), distributed.get_world_size())
    finally:
        distributed.destroy_process_group()
