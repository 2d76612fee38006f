"""Ids stay on the host, and go to the device without the host's waiting for it.

How many entities a batch has, and which are distinct, decides tensors' shapes. Worked out on a GPU,
each such count would have to be waited for.
"""

import torch
from torch import Tensor


def send(ids: Tensor, device: torch.device) -> Tensor:
    if device.type == "cuda":  # A copy from pageable memory would wait for the queued kernels.
        return ids.pin_memory().to(device, non_blocking=True)
    return ids.to(device)
