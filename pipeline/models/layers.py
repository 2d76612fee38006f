"""The Transformer's parts, on tokens without padding. All are pre-norm."""

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn

from pipeline.dataset.vocabulary import UNK
from pipeline.models.batch import Layout
from pipeline.models.kernels import Linear, attend, dropout
from pipeline.models.params import ModelSettings


class Memory(NamedTuple):
    """Something for the decoder to attend to."""

    states: Tensor  # [tokens, d]
    layout: Layout  # One row per example.
    # [examples], for a memory that has states even for the examples that lack it.
    present: Tensor | None = None


class KeyValues(NamedTuple):
    keys: Tensor  # [rows, heads, length, d / heads]
    values: Tensor
    allowed: Tensor | None  # [rows, 1, 1, length]


class Embedding(nn.Module):
    """Words, with sinusoidal positions if given. A word past the vocabulary is read as UNK."""

    def __init__(self, settings: ModelSettings, vocab_size: int) -> None:
        super().__init__()
        size = settings.hidden_size
        self.weight = nn.Parameter(torch.randn(vocab_size, size) / math.sqrt(size))
        self.scale, self.dropout = math.sqrt(size), settings.dropout
        self.frequencies = nn.Buffer(10_000 ** -(torch.arange(0, size, 2) / size), persistent=False)

    def forward(self, ids: Tensor, positions: Tensor | None = None) -> Tensor:
        words = nn.functional.embedding(ids.where(ids < len(self.weight), UNK), self.weight)
        if positions is None:
            return dropout(words * self.scale, self.dropout, self.training)
        angles = positions[..., None] * self.frequencies
        states = torch.cat([angles.sin(), angles.cos()], -1).add(words, alpha=self.scale)
        return dropout(states, self.dropout, self.training)


def output_layer(settings: ModelSettings, embedding: Embedding) -> nn.Linear:
    layer = Linear(settings.hidden_size, len(embedding.weight))
    if settings.tie_embeddings:
        layer.weight = embedding.weight
    return layer


class Sublayer(nn.Module):
    """A residual branch, which starts at `norm` and ends at `output`."""

    def __init__(self, settings: ModelSettings, inner_size: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(settings.hidden_size)
        self.output = Linear(inner_size, settings.hidden_size)
        self.heads, self.dropout = settings.heads, settings.dropout

    def add_residual(self, states: Tensor, branch: Tensor) -> Tensor:
        return states + dropout(self.output(branch), self.dropout, self.training)

    def split_heads(self, grid: Tensor, parts: int) -> tuple[Tensor, ...]:
        """[rows, length, parts * d] -> parts of [rows, heads, length, d / heads]"""
        split = grid.unflatten(-1, (parts, self.heads, -1)).unbind(2)
        return tuple(part.transpose(1, 2) for part in split)


def merge_heads(context: Tensor) -> Tensor:
    return context.transpose(1, 2).flatten(2)


class FeedForward(Sublayer):
    def __init__(self, settings: ModelSettings) -> None:
        super().__init__(settings, settings.ffn_size)
        self.expand = Linear(settings.hidden_size, settings.ffn_size)

    def forward(self, states: Tensor) -> Tensor:
        return self.add_residual(states, self.expand(self.norm(states)).relu_())


class SelfAttention(Sublayer):
    def __init__(self, settings: ModelSettings) -> None:
        super().__init__(settings, settings.hidden_size)
        self.project = Linear(settings.hidden_size, 3 * settings.hidden_size)

    def forward(self, states: Tensor, layouts: list[Layout], causal: bool = False) -> Tensor:
        """`states` holds the tokens of each layout in turn, so each is padded to its own width."""
        parts = self.project(self.norm(states)).split([layout.tokens for layout in layouts])
        contexts = []
        for part, layout in zip(parts, layouts, strict=True):
            query, key, value = self.split_heads(layout.pad(part), 3)
            allowed = layout.mask[:, None, None]
            if causal:  # Padding comes last, so no token can see it.
                allowed = allowed.new_ones(key.shape[2], key.shape[2]).tril()
            contexts.append(layout.unpad(merge_heads(attend(query, key, value, allowed))))
        context = torch.cat(contexts) if len(contexts) > 1 else contexts[0]  # cat would copy.
        return self.add_residual(states, context)

    def step(self, states: Tensor, past: KeyValues | None) -> tuple[Tensor, KeyValues]:
        """One new token for each row."""
        query, key, value = self.split_heads(self.project(self.norm(states))[:, None], 3)
        if past is not None:
            key, value = torch.cat([past.keys, key], 2), torch.cat([past.values, value], 2)
        context = merge_heads(attend(query, key, value, None))[:, 0]
        return self.add_residual(states, context), KeyValues(key, value, None)


class CrossAttention(Sublayer):
    def __init__(self, settings: ModelSettings) -> None:
        super().__init__(settings, settings.hidden_size)
        self.query = Linear(settings.hidden_size, settings.hidden_size)
        self.key_value = Linear(settings.hidden_size, 2 * settings.hidden_size)

    def read(self, memory: Memory) -> KeyValues:
        """A memory's keys and values: computed once, and shared by all steps and beams."""
        keys, values = self.split_heads(memory.layout.pad(self.key_value(memory.states)), 2)
        if memory.present is not None:
            values = values * memory.present[:, None, None, None]
        return KeyValues(keys.contiguous(), values.contiguous(), memory.layout.mask[:, None, None])

    def forward(self, states: Tensor, layout: Layout, memory: KeyValues) -> Tensor:
        (query,) = self.split_heads(layout.pad(self.query(self.norm(states))), 1)
        context = attend(query, memory.keys, memory.values, memory.allowed)
        return self.add_residual(states, layout.unpad(merge_heads(context)))
