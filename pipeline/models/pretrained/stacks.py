"""T5's layers, run on tokens without padding, and with each memory shared by all its beams.

The modules are transformers' own, and the tests hold this to their forward pass.
"""

from typing import Any

import torch
from torch import Tensor

from pipeline.models.batch import Layout
from pipeline.models.kernels import MASKED, dropout, linear
from pipeline.models.layers import KeyValues, Memory, merge_heads


class Stack:
    def __init__(self, stack: Any, dropout_rate: float) -> None:
        self._stack, self._dropout = stack, dropout_rate

    def read(self, memories: list[Memory]) -> list[KeyValues]:
        """For each layer of a decoder, all the memories side by side."""
        allowed = torch.cat([memory.layout.mask for memory in memories], 1)[:, None, None]
        found = []
        for block in self._stack.block:
            attention = block.layer[1].EncDecAttention
            grids = (
                torch.cat(
                    [layout.pad(linear(states, part.weight)) for states, layout in memories], 1
                )
                for part in (attention.k, attention.v)
            )
            keys, values = (_heads(attention, grid).contiguous() for grid in grids)
            found.append(KeyValues(keys, values, allowed))
        return found

    def __call__(
        self, states: Tensor, layout: Layout, memories: list[KeyValues] | None = None
    ) -> Tensor:
        """An encoder without memories, and a decoder with them."""
        width = layout.mask.shape[1]
        allowed = (
            layout.mask.new_ones(width, width).tril() if memories else layout.mask[:, None, None]
        )
        bias = self._position_bias(width).masked_fill(~allowed, MASKED)
        for depth, block in enumerate(self._stack.block):
            attention, normed = block.layer[0].SelfAttention, block.layer[0].layer_norm(states)
            query, keys, values = (
                _heads(attention, layout.pad(linear(normed, part.weight)))
                for part in (attention.q, attention.k, attention.v)
            )
            context = layout.unpad(_attend(query, keys, values, bias))
            states = self._rejoin(states, context, attention.o)
            states = self._consult(block, states, layout, memories[depth] if memories else None)
        return self._stack.final_layer_norm(states)

    def step(
        self,
        states: Tensor,
        layout: Layout,
        memories: list[KeyValues],
        past: list[KeyValues | None],
    ) -> Tensor:
        """One new token for each beam, which is added to `past`."""
        bias = self._position_bias(1 + (past[0].keys.shape[2] if past[0] else 0))[:, :, -1:]
        for depth, block in enumerate(self._stack.block):
            attention, normed = block.layer[0].SelfAttention, block.layer[0].layer_norm(states)
            query, keys, values = (
                _heads(attention, linear(normed, part.weight)[:, None])
                for part in (attention.q, attention.k, attention.v)
            )
            if earlier := past[depth]:
                keys, values = (
                    torch.cat([earlier.keys, keys], 2),
                    torch.cat([earlier.values, values], 2),
                )
            past[depth] = KeyValues(keys, values, None)
            states = self._rejoin(states, _attend(query, keys, values, bias)[:, 0], attention.o)
            states = self._consult(block, states, layout, memories[depth])
        return self._stack.final_layer_norm(states)

    def _consult(
        self, block: Any, states: Tensor, layout: Layout, memory: KeyValues | None
    ) -> Tensor:
        if memory:
            assert memory.allowed is not None
            attention, normed = block.layer[1].EncDecAttention, block.layer[1].layer_norm(states)
            query = _heads(attention, layout.pad(linear(normed, attention.q.weight)))
            bias = torch.where(memory.allowed, 0, MASKED)
            context = layout.unpad(_attend(query, memory.keys, memory.values, bias))
            states = self._rejoin(states, context, attention.o)
        dense, normed = block.layer[-1].DenseReluDense, block.layer[-1].layer_norm(states)
        if hasattr(dense, "wi"):
            inner = dense.act(linear(normed, dense.wi.weight))
        else:
            inner = dense.act(linear(normed, dense.wi_0.weight)) * linear(normed, dense.wi_1.weight)
        return self._rejoin(states, inner, dense.wo)

    def _rejoin(self, states: Tensor, branch: Tensor, output: Any) -> Tensor:
        return states + dropout(linear(branch, output.weight), self._dropout, self._stack.training)

    def _position_bias(self, length: int) -> Tensor:
        return self._stack.block[0].layer[0].SelfAttention.compute_bias(length, length)


def _heads(attention: Any, grid: Tensor) -> Tensor:
    return grid.unflatten(-1, (attention.n_heads, -1)).transpose(1, 2)


def _attend(query: Tensor, keys: Tensor, values: Tensor, bias: Tensor) -> Tensor:
    """T5 does not scale its scores."""
    return merge_heads((query @ keys.mT + bias).softmax(-1) @ values)
