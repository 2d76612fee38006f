"""A reader's weights as their difference from the base model's, with four bits for each."""

from collections.abc import Mapping
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import Tensor

from pipeline.errors import PageqaError
from pipeline.reader.network import Network

MIDDLE = 7.5  # Of the sixteen levels.
STEP = ".step"  # After a matrix's name: the distance between levels, for each row.


def save_difference(network: Network, base: Network, path: Path) -> None:
    stored, before = {}, base.state_dict()
    for name, weights in network.state_dict().items():
        if torch.equal(weights.cpu(), before[name]):
            continue
        stored[name] = change = weights.cpu() - before[name]
        if name.startswith("layers.") and change.dim() == 2:
            stored[name + STEP] = step = change.abs().amax(1, keepdim=True).clamp(1e-12) / MIDDLE
            high, low = (change / step + MIDDLE).round().to(torch.uint8).chunk(2, 1)
            stored[name] = high << 4 | low
    save_file(stored, path)


def add_difference(network: Network, path: Path) -> None:
    weights = network.state_dict()
    try:
        stored = load_file(path)
        names = (name for name in stored if not name.endswith(STEP))
        changed = {name: weights[name] + _unpacked(stored, name) for name in names}
    except (SafetensorError, KeyError, RuntimeError) as error:
        raise PageqaError(f"{path} is damaged, or is for another base model: {error}") from error
    network.load_state_dict(changed, strict=False, assign=True)


def _unpacked(stored: Mapping[str, Tensor], name: str) -> Tensor:
    if name + STEP not in stored:
        return stored[name]
    levels = torch.cat([stored[name] >> 4, stored[name] & 15], 1)
    return (levels - MIDDLE) * stored[name + STEP]
