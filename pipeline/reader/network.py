"""DeBERTaV3 (He et al., 2023) as a classifier. A test holds it to transformers' version.

That one scores every token against all 512 relative positions. A question and a fact are short,
so this takes only the positions that occur.
"""

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional


class Sizes(NamedTuple):
    """By their names in the published config.json."""

    vocab_size: int
    hidden_size: int
    intermediate_size: int
    num_attention_heads: int
    num_hidden_layers: int
    position_buckets: int
    max_position_embeddings: int
    layer_norm_eps: float


class Layer(nn.Module):
    def __init__(self, sizes: Sizes) -> None:
        super().__init__()
        width, self._heads = sizes.hidden_size, sizes.num_attention_heads
        self.query, self.key, self.value, self.output = (nn.Linear(width, width) for _ in range(4))
        self.attention_norm = nn.LayerNorm(width, sizes.layer_norm_eps)
        self.up = nn.Linear(width, sizes.intermediate_size)
        self.down = nn.Linear(sizes.intermediate_size, width)
        self.norm = nn.LayerNorm(width, sizes.layer_norm_eps)

    def forward(self, states: Tensor, positions: Tensor, padding: Tensor, kept: int) -> Tensor:
        """[batch, length, width] to [batch, kept, width]."""
        attended = self._attend(states, positions, padding)[:, :kept]
        states = self.attention_norm(states[:, :kept] + self.output(attended))
        return self.norm(states + self.down(functional.gelu(self.up(states))))

    def _attend(self, states: Tensor, positions: Tensor, padding: Tensor) -> Tensor:
        query, key, value = (
            self._by_head(each(states)) for each in (self.query, self.key, self.value)
        )
        scores = (
            query @ key.mT
            + _by_distance(query, self._by_head(self.key(positions.flip(1))))
            + _by_distance(key, self._by_head(self.query(positions))).mT
        )
        weights = torch.add(padding, scores, alpha=1 / math.sqrt(3 * query.shape[-1])).softmax(-1)
        return (weights @ value).permute(1, 2, 0, 3).flatten(2)

    def _by_head(self, states: Tensor) -> Tensor:
        """[heads, batch, length, width / heads]"""
        return states.unflatten(-1, (self._heads, -1)).permute(2, 0, 1, 3).contiguous()


def _by_distance(tokens: Tensor, positions: Tensor) -> Tensor:
    """At [i, j], token i times the position at length + j - i, of 2 * length + 1."""
    heads, batch, length, _ = tokens.shape
    products = (tokens.flatten(1, 2) @ positions[:, 0].mT).view(heads, batch, -1)
    # In rows that are one shorter, each row starts one position earlier than the last.
    return products[..., length:].unflatten(-1, (length, 2 * length))[..., :length]


class Network(nn.Module):
    def __init__(self, sizes: Sizes, labels: int) -> None:
        super().__init__()
        width, self._sizes = sizes.hidden_size, sizes
        self.words = nn.Parameter(torch.empty(sizes.vocab_size, width))
        self.word_norm = nn.LayerNorm(width, sizes.layer_norm_eps)
        self.positions = nn.Parameter(torch.empty(2 * sizes.position_buckets, width))
        self.position_norm = nn.LayerNorm(width, sizes.layer_norm_eps)
        self.layers = nn.ModuleList(Layer(sizes) for _ in range(sizes.num_hidden_layers))
        self.pooler, self.head = nn.Linear(width, width), nn.Linear(width, labels)

    def forward(self, ids: Tensor, is_token: Tensor) -> Tensor:
        """[batch, length] to the logits, [batch, labels]."""
        length = ids.shape[1]
        states = self.word_norm(self.words[ids].float())
        distances = torch.arange(-length, length + 1, device=ids.device)
        positions = self.position_norm(self.positions[self._buckets(distances)])[None]
        padding = torch.where(is_token, 0.0, -math.inf)[None, :, None]
        for layer in self.layers:  # The head reads only the first token.
            states = layer(states, positions, padding, 1 if layer is self.layers[-1] else length)
        return self.head(functional.gelu(self.pooler(states[:, 0]))).float()

    def _buckets(self, distances: Tensor) -> Tensor:
        """Near distances have a row each, and far ones share rows on a log scale."""
        rows, size = self._sizes.position_buckets, distances.abs()
        near, far = rows // 2, self._sizes.max_position_embeddings - 1
        shared = near + ((size / near).log() / math.log(far / near) * (near - 1)).ceil()
        buckets = torch.where(size <= near, size, shared).long() * distances.sign()
        return (buckets + rows).clamp(0, 2 * rows - 1)
