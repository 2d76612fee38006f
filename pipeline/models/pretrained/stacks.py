"""T5's layers, run on tokens without padding, and with each memory shared by all its beams.

The modules are transformers' own, and the tests compare the results with its forward pass.
"""

from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import linear

from pipeline.models.batch import Layout
from pipeline.models.kernels import MASKED, dropout
from pipeline.models.layers import KeyValues, Memory, merge_heads


class Stack:
    def __init__(self, stack: Any, dropout_rate: float) -> None:
        self._stack, self._dropout = stack, dropout_rate

    def read(self, memories: list[Memory]) -> list[KeyValues]:
        """For each layer of a decoder, the keys and values of all the memories, concatenated."""
        allowed = torch.cat([memory.layout.mask for memory in memories], 1)[:, None, None]

        def project(attention: Any, weight: Tensor) -> Tensor:
            grids = [memory.layout.pad(linear(memory.states, weight)) for memory in memories]
            return _heads(attention, torch.cat(grids, 1)).contiguous()

        by_layer = []
        for block in self._stack.block:
            attention = block.layer[1].EncDecAttention
            keys = project(attention, attention.k.weight)
            values = project(attention, attention.v.weight)
            by_layer.append(KeyValues(keys, values, allowed))
        return by_layer

    def __call__(
        self, states: Tensor, layout: Layout, memories: list[KeyValues] | None = None
    ) -> Tensor:
        """An encoder without memories, and a decoder with them."""
        width = layout.mask.shape[1]
        if memories:
            allowed = layout.mask.new_ones(width, width).tril()  # Causal.
        else:
            allowed = layout.mask[:, None, None]
        bias = self._position_bias(width).masked_fill(~allowed, MASKED)
        for depth, block in enumerate(self._stack.block):
            attention, normed = block.layer[0].SelfAttention, block.layer[0].layer_norm(states)
            query = _heads(attention, layout.pad(linear(normed, attention.q.weight)))
            keys = _heads(attention, layout.pad(linear(normed, attention.k.weight)))
            values = _heads(attention, layout.pad(linear(normed, attention.v.weight)))
            context = layout.unpad(_attend(query, keys, values, bias))
            states = self._add_residual(states, context, attention.o)
            if memories:
                states = self._cross_attend(block, states, layout, memories[depth])
            states = self._feed_forward(block, states)
        return self._stack.final_layer_norm(states)

    def step(
        self,
        states: Tensor,
        layout: Layout,
        memories: list[KeyValues],
        past: list[KeyValues | None],
    ) -> Tensor:
        """One new token for each beam, which is added to `past`."""
        position = 0 if past[0] is None else past[0].keys.shape[2]
        bias = self._position_bias(position + 1)[:, :, -1:]  # The new token's row.
        for depth, block in enumerate(self._stack.block):
            attention, normed = block.layer[0].SelfAttention, block.layer[0].layer_norm(states)
            query = _heads(attention, linear(normed, attention.q.weight)[:, None])
            keys = _heads(attention, linear(normed, attention.k.weight)[:, None])
            values = _heads(attention, linear(normed, attention.v.weight)[:, None])
            earlier = past[depth]
            if earlier is not None:
                keys = torch.cat([earlier.keys, keys], 2)
                values = torch.cat([earlier.values, values], 2)
            past[depth] = KeyValues(keys, values, None)
            states = self._add_residual(
                states, _attend(query, keys, values, bias)[:, 0], attention.o
            )
            states = self._cross_attend(block, states, layout, memories[depth])
            states = self._feed_forward(block, states)
        return self._stack.final_layer_norm(states)

    def _cross_attend(
        self, block: Any, states: Tensor, layout: Layout, memory: KeyValues
    ) -> Tensor:
        assert memory.allowed is not None
        attention, normed = block.layer[1].EncDecAttention, block.layer[1].layer_norm(states)
        query = _heads(attention, layout.pad(linear(normed, attention.q.weight)))
        bias = torch.where(memory.allowed, 0, MASKED)
        context = layout.unpad(_attend(query, memory.keys, memory.values, bias))
        return self._add_residual(states, context, attention.o)

    def _feed_forward(self, block: Any, states: Tensor) -> Tensor:
        dense, normed = block.layer[-1].DenseReluDense, block.layer[-1].layer_norm(states)
        if hasattr(dense, "wi"):
            inner = dense.act(linear(normed, dense.wi.weight))
        else:
            inner = dense.act(linear(normed, dense.wi_0.weight)) * linear(normed, dense.wi_1.weight)
        return self._add_residual(states, inner, dense.wo)

    def _add_residual(self, states: Tensor, branch: Tensor, output: Any) -> Tensor:
        return states + dropout(linear(branch, output.weight), self._dropout, self._stack.training)

    def _position_bias(self, length: int) -> Tensor:
        return self._stack.block[0].layer[0].SelfAttention.compute_bias(length, length)


def _heads(attention: Any, grid: Tensor) -> Tensor:
    return grid.unflatten(-1, (attention.n_heads, -1)).transpose(1, 2)


def _attend(query: Tensor, keys: Tensor, values: Tensor, bias: Tensor) -> Tensor:
    """T5 does not scale its scores."""
    return merge_heads((query @ keys.mT + bias).softmax(-1) @ values)
