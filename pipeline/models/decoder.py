"""The decoder (Eqs. 9-12 and 31-33): self-attention, then attention to each memory in turn."""

from typing import cast

import torch
from torch import Tensor, nn

from pipeline.models.batch import Layout
from pipeline.models.layers import (
    CrossAttention,
    Embedding,
    FeedForward,
    KeyValues,
    Memory,
    SelfAttention,
)
from pipeline.models.params import ModelSettings


class DecoderLayer(nn.Module):
    def __init__(self, settings: ModelSettings, memories: int) -> None:
        super().__init__()
        self.attention = SelfAttention(settings)
        self.readers = nn.ModuleList(CrossAttention(settings) for _ in range(memories))
        self.feed_forward = FeedForward(settings)

    def read(self, memories: list[Memory]) -> list[KeyValues]:
        readers = cast(list[CrossAttention], self.readers)
        return [reader.read(memory) for reader, memory in zip(readers, memories, strict=True)]

    def cross_attend(self, states: Tensor, layout: Layout, memories: list[KeyValues]) -> Tensor:
        for reader, memory in zip(self.readers, memories, strict=True):
            states = reader(states, layout, memory)  # Eqs. 10-11, 31-32
        return states

    def forward(self, states: Tensor, layout: Layout, memories: list[Memory]) -> Tensor:
        states = self.attention(states, [layout], causal=True)  # Eq. 9
        states = self.cross_attend(states, layout, self.read(memories))
        return self.feed_forward(states)  # Eqs. 12, 33


class Decoder(nn.Module):
    def __init__(self, settings: ModelSettings, memories: int) -> None:
        super().__init__()
        layers = (DecoderLayer(settings, memories) for _ in range(settings.decoder_layers))
        self.layers = nn.ModuleList(layers)
        self.norm = nn.LayerNorm(settings.hidden_size)
        if settings.tie_embeddings:
            # At first a state is mostly its input word, which a tied output layer would predict.
            # Opposite signs cancel that, or it would hold back the systems with no pointer.
            nn.init.constant_(self.norm.weight[::2], -1)

    def forward(self, states: Tensor, layout: Layout, memories: list[Memory]) -> Tensor:
        for layer in self.layers:
            states = layer(states, layout, memories)
        return self.norm(states)


class CachedBeams:
    """A decoder's key-value cache, kept in order as beams are reordered and examples finish."""

    def __init__(self, memories: list[list[KeyValues]]) -> None:
        self._memories = memories  # By layer.
        self._past: list[KeyValues | None] = [None] * len(memories)
        self._beams = 1

    def lay_out(self, tokens: Tensor) -> Layout:
        """One row per example, with its beams where training has the answer's positions."""
        self._beams = tokens.shape[1]
        return Layout.full(len(tokens), self._beams, tokens.device)

    def follow(self, parents: Tensor) -> None:
        examples = torch.arange(len(parents), device=parents.device)
        self._reorder(examples[:, None] * self._beams + parents)

    def keep(self, examples: Tensor) -> None:
        self._memories = [
            [_select_rows(memory, examples) for memory in layer_memories]
            for layer_memories in self._memories
        ]
        beams = torch.arange(self._beams, device=examples.device)
        self._reorder(examples[:, None] * self._beams + beams)

    def _reorder(self, rows: Tensor) -> None:
        self._past = [
            None if past is None else _select_rows(past, rows.flatten()) for past in self._past
        ]
        self._beams = rows.shape[1]


class IncrementalDecoder(CachedBeams):
    """Runs a `Decoder` one token at a time."""

    def __init__(self, embedding: Embedding, decoder: Decoder, memories: list[Memory]) -> None:
        self._embedding, self._position = embedding, 0
        self._layers, self._norm = cast(list[DecoderLayer], decoder.layers), decoder.norm
        super().__init__([layer.read(memories) for layer in self._layers])

    def advance(self, tokens: Tensor) -> tuple[Tensor, Layout]:
        """[examples, beams] last tokens -> [examples * beams, d] states, and their layout."""
        layout, ids = self.lay_out(tokens), tokens.flatten()
        states = self._embedding(ids, torch.full_like(ids, self._position))
        self._position += 1
        for depth, layer in enumerate(self._layers):
            states, self._past[depth] = layer.attention.step(states, self._past[depth])
            states = layer.cross_attend(states, layout, self._memories[depth])
            states = layer.feed_forward(states)
        return self._norm(states), layout


def _select_rows(stored: KeyValues, rows: Tensor) -> KeyValues:
    keys, values, allowed = stored
    allowed = None if allowed is None else allowed[rows]
    return KeyValues(keys.index_select(0, rows), values.index_select(0, rows), allowed)
