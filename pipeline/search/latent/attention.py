"""Attention that may attend to nothing."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding_bag

from pipeline.search.latent.sparse import send


class ZeroAttention(nn.Module):
    def __init__(self, width: int, heads: int, with_zero: bool = True) -> None:
        super().__init__()
        self._with_zero = with_zero
        self.keys = nn.Linear(width, heads * width)
        self.head_weights = nn.Parameter(torch.full([heads, 1], heads**-0.5))

    def forward(self, query: Tensor, values: Tensor, present: Tensor) -> tuple[Tensor, Tensor]:
        """The mix of the values, and their weights as [batch, n]. The rest is the zero vector's.

        `values` has a row for each true entry of `present`, as most of a history is padding.
        `present` is on the host.
        """
        # f(q, x) = Σ_h v_h · x·tanh(W_h q + b_h) is linear in x, so the heads are summed first.
        heads = self.keys(query).tanh().unflatten(1, (-1, query.shape[1]))
        return _Attend.apply((self.head_weights * heads).sum(1), values, present, self._with_zero)


class _Bags:
    """The values of each row of a batch, without padding."""

    def __init__(self, values: Tensor, present: Tensor) -> None:
        self.owners, self.places = send(present.nonzero().T.contiguous(), values.device)
        self.counts = send(present.sum(1), values.device)
        self._values, self._offsets = values, self.counts.cumsum(0) - self.counts
        self._all = torch.arange(len(values), device=values.device)

    def mix(self, weights: Tensor) -> Tensor:
        return embedding_bag(
            self._all, self._values, self._offsets, mode="sum", per_sample_weights=weights
        )

    def dot(self, rows: Tensor) -> Tensor:
        """Each value with its owner's row."""
        return torch.linalg.vecdot(self._values, rows.index_select(0, self.owners))


class _Attend(torch.autograd.Function):
    """Memory traffic bounds DREM-HGN's speed, and autograd's own backward makes far more."""

    @staticmethod
    def forward(
        ctx: Any, key: Tensor, values: Tensor, present: Tensor, with_zero: bool
    ) -> tuple[Tensor, Tensor]:
        bags = ctx.bags = _Bags(values, present)
        logits = key.new_full([len(key), present.shape[1] + 1], -torch.inf)
        # Without the zero vector, its place still takes the weight where there is nothing else.
        logits[:, -1].zero_()
        if not with_zero:
            logits[:, -1].masked_fill_(bags.counts > 0, -torch.inf)
        logits[bags.owners, bags.places] = bags.dot(key)
        grid = logits.softmax(1)[:, :-1]
        weights = grid[bags.owners, bags.places]
        ctx.save_for_backward(key, weights)
        return bags.mix(weights), grid

    @staticmethod
    def backward(ctx: Any, d_mix: Tensor, d_grid: Tensor) -> tuple[Tensor, Tensor, None, None]:
        (key, weights), bags = ctx.saved_tensors, ctx.bags
        pull = weights * (bags.dot(d_mix) + d_grid[bags.owners, bags.places])
        total = pull.new_zeros(len(key)).index_add(0, bags.owners, pull)
        d_logits = pull - weights * total[bags.owners]  # Through the softmax.
        # Each value's gradient is its weight · d_mix + d_logit · key, both of its owner.
        d_values = embedding_bag(
            torch.stack([bags.owners, bags.owners + len(key)], 1),
            torch.cat([d_mix, key]),
            mode="sum",
            per_sample_weights=torch.stack([weights, d_logits], 1),
        )
        return bags.mix(d_logits), d_values, None, None
