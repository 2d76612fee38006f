"""Embedding tables, and an Adagrad whose step costs only as much as the rows that were read."""

import torch
from torch import Tensor, nn

from pipeline.search.benchmark.ragged import NONE
from pipeline.search.params import TrainParams


class Table(nn.Module):
    """Rows for several kinds of entity, in one tensor so that one update serves them all.

    While training it keeps each lookup, whose gradient then stands in for the table's.
    """

    weight: Tensor

    def __init__(self, sizes: dict[str, int], width: int, decays: bool = True) -> None:
        super().__init__()
        # Row 0 stays zero, and stands for NONE.
        start = 1
        self._rows: dict[str, slice] = {}
        for kind, size in sizes.items():
            self._rows[kind] = slice(start, start + size)
            start += size
        self.register_buffer("weight", torch.zeros(1 + sum(sizes.values()), width))
        self._decays = decays
        self._lookups: list[tuple[Tensor, Tensor]] = []

    def all_of(self, kind: str) -> Tensor:
        return self.weight[self._rows[kind]]

    def forward(self, kind: str, ids: Tensor) -> Tensor:
        rows = (ids + self._rows[kind].start) * (ids != NONE)
        vectors = nn.functional.embedding(send(rows, self.weight.device), self.weight)
        if self.training:
            self._lookups.append((rows, vectors.requires_grad_()))
        return vectors

    def take_gradient(self, l2: float) -> tuple[Tensor, Tensor, Tensor]:
        """The distinct rows read since the last call, their weights, and their gradients."""
        used = [(rows, vectors.grad) for rows, vectors in self._lookups if vectors.grad is not None]
        self._lookups.clear()
        read, order = torch.cat([rows.flatten() for rows, _ in used]).sort(stable=True)
        read, order = read[read > 0], order[read > 0]
        rows, uses = read.unique_consecutive(return_counts=True)
        rows, uses, order = (send(ids, self.weight.device) for ids in (rows, uses, order))
        gradients = torch.cat([gradient.flatten(0, -2) for _, gradient in used])
        summed = nn.functional.embedding_bag(order, gradients, uses.cumsum(0) - uses, mode="sum")
        weights = self.weight.index_select(0, rows)
        decay = l2 if self._decays else 0.0
        return rows, weights, summed.addcmul_(weights, decay * uses[:, None])


class Adagrad:
    def __init__(self, model: nn.Module, params: TrainParams) -> None:
        self._params, self._dense = params, dict(model.named_parameters())
        self._tables = {
            f"{name}.weight": module
            for name, module in model.named_modules()
            if isinstance(module, Table)
        }
        weights = model.state_dict().items()
        self.sums = {name: torch.full_like(weight, params.accumulator) for name, weight in weights}

    @torch.no_grad()
    def step(self, rate: float, l2: float) -> None:
        """Call after `backward`. Each use of a vector adds l2/2 · ‖vector‖² to the loss."""
        sparse = {name: table.take_gradient(l2) for name, table in self._tables.items()}
        dense = {
            name: weight.grad for name, weight in self._dense.items() if weight.grad is not None
        }
        gradients = list(dense.values()) + [gradient for _, _, gradient in sparse.values()]
        # It stays a tensor, as reading its value would wait for the device.
        scale = (self._params.clip_norm / nn.utils.get_total_norm(gradients)).clamp(max=1)
        for gradient in gradients:
            gradient.mul_(scale)
        for name, gradient in dense.items():
            root = self.sums[name].addcmul_(gradient, gradient).sqrt()
            self._dense[name].addcdiv_(gradient, root, value=-rate * self._params.layer_rate_share)
            self._dense[name].grad = None
        for name, (rows, weights, gradient) in sparse.items():
            sums = self.sums[name].index_select(0, rows)
            self.sums[name].index_copy_(0, rows, sums.addcmul_(gradient, gradient))
            weights.addcdiv_(gradient, sums.sqrt_(), value=-rate)
            self._tables[name].weight.index_copy_(0, rows, weights)


def send(ids: Tensor, device: torch.device) -> Tensor:
    """Ids stay on the host till needed: their counts decide shapes, and a GPU's must be awaited."""
    if device.type == "cuda":  # A copy from pageable memory would wait for the queued kernels.
        return ids.pin_memory().to(device, non_blocking=True)
    return ids.to(device)
