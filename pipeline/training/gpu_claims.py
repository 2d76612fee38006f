"""Which GPUs a process takes, so that experiments that run side by side get different ones."""

import fcntl
import os
from pathlib import Path
from tempfile import gettempdir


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
