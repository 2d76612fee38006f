"""The device, its number format, and its memory."""

import ctypes
import fcntl
import logging
import os
import platform
import re
import resource
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from tempfile import gettempdir

import torch

from pipeline.errors import PageqaError

_M_TRIM_THRESHOLD, _M_MMAP_MAX = -1, -4  # From glibc's malloc.h.


def pick_device(wanted: str = "auto", index: int | None = None) -> torch.device:
    """Without an `index`, a GPU is the one that other processes use least."""
    present = {
        "cuda": torch.cuda.is_available(),
        "mps": torch.backends.mps.is_available(),
        "cpu": True,
    }
    kind = next(kind for kind in present if present[kind]) if wanted == "auto" else wanted
    if not present.get(kind):
        found = ", ".join(kind for kind in present if present[kind])
        cause = f" {_why_no_gpu()}" if kind == "cuda" and torch.version.cuda else ""
        raise PageqaError(f"torch finds no {kind} device.{cause} Set the device to auto, {found}.")
    if kind != "cuda":
        is_hidden = os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1")
        if wanted == "auto" and torch.version.cuda and not is_hidden:
            _say_once(logging.WARNING, f"warning: running on the {kind}. {_why_no_gpu()}")
        _say_once(logging.INFO, f"Device: {kind}, with {torch.get_num_threads()} CPU thread(s).")
        return torch.device(kind)
    if index is None:
        index = _own_gpu()
    if index >= torch.cuda.device_count():
        raise PageqaError(f"train.processes: this node has only {torch.cuda.device_count()} GPUs")
    torch.cuda.set_device(index)
    _say_once(logging.INFO, f"Device: cuda:{index}, {torch.cuda.get_device_name(index)}.")
    return torch.device(kind, index)


@cache
def _own_gpu() -> int:
    """So that experiments that run side by side get different ones."""
    gpus = visible_gpus(torch.cuda.device_count())
    return gpus.index(claim_gpus(gpus, 1)[0])


def _why_no_gpu() -> str:
    return (
        f"torch is built for CUDA {torch.version.cuda}, and can use no GPU. If there is one, its "
        "driver may be too old: install a torch built for the CUDA that `nvidia-smi` shows."
    )


@cache
def _say_once(level: int, message: str) -> None:
    """The stages show every level. A program that uses the API sees only warnings."""
    logging.getLogger("pageqa").log(level, message)


def uses_bf16(precision: str, device: torch.device) -> bool:
    if precision != "auto":
        return precision == "bf16"
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    cpu = Path("/proc/cpuinfo")
    return device.type == "cpu" and cpu.exists() and "avx512_bf16" in cpu.read_text()


def flush_denormals() -> None:
    """Unlikely words and unused attention underflow, and Intel's processors stall on such numbers.

    It holds for the thread and those that it starts, so a stage calls it before anything else.
    """
    torch.set_flush_denormal(True)


def prepare_memory(device: torch.device) -> None:
    """Settings for the whole process, so only for one that does nothing but run a model."""
    if device.type == "cpu":
        _reuse_freed_memory()
        _fail_before_being_killed()


def _reuse_freed_memory() -> None:
    """glibc hands each large tensor back to the kernel, which then zeroes it again every step.

    Keeping that memory saves a tenth or more of a step. Without glibc, only the gain is lost.
    """
    mallopt = getattr(ctypes.CDLL(None), "mallopt", None)
    if mallopt and platform.libc_ver()[0] == "glibc":
        mallopt(_M_MMAP_MAX, 0)
        mallopt(_M_TRIM_THRESHOLD, -1)


def _fail_before_being_killed() -> None:
    """Linux kills a process that outgrows memory without a word. Make its allocation fail first."""
    if platform.system() != "Linux":
        return
    text = Path("/proc/meminfo").read_text() + Path("/proc/self/status").read_text()
    size = {name: 1024 * int(kib) for name, kib in re.findall(r"(\w+):\s+(\d+) kB", text)}
    free = size["MemAvailable"] + size["SwapFree"]
    container = Path("/sys/fs/cgroup/memory.max")
    if container.exists() and (limit := container.read_text().strip()).isdecimal():
        free = min(free, int(limit) - size["VmRSS"])
    room = size["VmData"] + free // int(os.environ.get("LOCAL_WORLD_SIZE", "1"))
    soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
    if soft == resource.RLIM_INFINITY or room < soft:
        resource.setrlimit(resource.RLIMIT_DATA, (room, hard))


@contextmanager
def memory_advice(advice: str) -> Iterator[None]:
    try:
        yield
    except (MemoryError, RuntimeError) as error:
        signs = ("out of memory", "can't allocate memory", "bad_alloc")
        if isinstance(error, MemoryError) or any(sign in str(error) for sign in signs):
            raise PageqaError(f"out of memory. {advice}") from error
        raise


def visible_gpus(present: int) -> list[str]:
    """Their ids on this machine, in the order in which torch numbers them."""
    listed = os.environ.get("CUDA_VISIBLE_DEVICES")
    ids = listed.split(",") if listed else map(str, range(present))
    return [id.strip() for id in ids][:present]


def claim_gpus(gpus: list[str], wanted: int) -> list[str]:
    """Those that this user's other processes claim least. A claim lasts as long as its process."""
    folder = Path(gettempdir(), f"pageqa-gpus-{os.getuid()}")
    folder.mkdir(mode=0o700, exist_ok=True)
    claimed: list[str] = []
    sharers = 0
    while len(claimed) < min(wanted, len(set(gpus))):
        for gpu in gpus:
            is_wanted = len(claimed) < wanted and gpu not in claimed
            if is_wanted and _lock(folder / f"{gpu.replace('/', '-')}.{sharers}"):
                claimed.append(gpu)
        sharers += 1
    return claimed


def _lock(path: Path) -> bool:
    file = os.open(path, os.O_CREAT | os.O_RDONLY, 0o600)
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        os.close(file)
        return False
    os.set_inheritable(file, True)  # torchrun takes this process over.
    return True
