"""RAGE (Chen et al., 2019): gated convolutions, guided by a memory of weighted review words."""

from dataclasses import replace
from typing import NamedTuple, cast

import torch
from torch import Tensor, nn

from pipeline.dataset.vectors import Example
from pipeline.dataset.vocabulary import FIRST_WORD
from pipeline.models.batch import Batch, Text
from pipeline.models.kernels import dropout
from pipeline.models.params import ModelSettings
from pipeline.models.stepwise import Reading, State, Stepwise, look

KERNEL = 3
MEMORY_WORDS = 100


class Evidence(NamedTuple):
    keys: Tensor  # The question's states: [examples, length, d]
    values: Tensor  # Those plus its embeddings.
    mask: Tensor
    memory: Tensor  # [examples, memory words, d]
    memory_mask: Tensor


class GatedConvolution(nn.Module):
    def __init__(self, settings: ModelSettings) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(settings.hidden_size)
        self.convolve = nn.Linear(KERNEL * settings.hidden_size, 2 * settings.hidden_size)
        self.dropout = settings.dropout

    def forward(self, normed: Tensor) -> Tensor:
        """[rows, length + KERNEL - 1, d] -> [rows, length, d]"""
        length = normed.shape[1] - KERNEL + 1
        windows = torch.cat([normed[:, at : at + length] for at in range(KERNEL)], -1)
        return dropout(nn.functional.glu(self.convolve(windows)), self.dropout, self.training)


class DecoderLayer(nn.Module):
    def __init__(self, settings: ModelSettings) -> None:
        super().__init__()
        size = settings.hidden_size
        self.convolution = GatedConvolution(settings)
        self.norm = nn.LayerNorm(size)
        self.question_query, self.memory_query = nn.Linear(size, size), nn.Linear(size, size)
        self.gate = nn.Linear(3 * size, 1)

    def forward(self, states: Tensor, past: Tensor, evidence: Evidence) -> tuple[Tensor, Tensor]:
        """`past` holds the convolution's last KERNEL - 1 inputs."""
        inputs = torch.cat([past, self.convolution.norm(states)], 1)
        states = states + self.convolution(inputs)
        normed = self.norm(states)
        asked = look(self.question_query(normed), *evidence[:3])
        # Hierarchical attention: what was found in the question is the memory's query.
        memory = evidence.memory
        reviewed = look(self.memory_query(asked), memory, memory, evidence.memory_mask)
        gate = self.gate(torch.cat([normed, asked, reviewed], -1)).sigmoid()
        return states + gate * asked + (1 - gate) * reviewed, inputs[:, 1 - KERNEL :]


class Rage(Stepwise[Evidence]):
    def create_layers(self) -> None:
        super().create_layers()
        settings, depth = self.settings, range(self.settings.conv_layers)
        self.encoder = nn.ModuleList(GatedConvolution(settings) for _ in depth)
        self.encoder_norm = nn.LayerNorm(settings.hidden_size)
        self.decoder = nn.ModuleList(DecoderLayer(settings) for _ in depth)

    def as_seen(self, example: Example) -> Example:
        """Each snippet as the set of its content words, so a word's count is its snippets'."""
        seen, content = super().as_seen(example), range(FIRST_WORD, FIRST_WORD + self.bow_size)
        facts = [sorted({id for id in snippet if id in content}) for snippet in seen.facts]
        return replace(seen, facts=facts)

    def read(self, batch: Batch) -> Reading[Evidence]:
        layout = batch.question.by_example
        mask = layout.mask[..., None]
        states = words = layout.pad(self.embedding(batch.question.ids, layout.positions))
        for layer in cast(list[GatedConvolution], self.encoder):
            edges = (0, 0, KERNEL // 2, KERNEL // 2)
            states = states + layer(nn.functional.pad(layer.norm(states) * mask, edges))
        keys = self.encoder_norm(states)

        ids, weights = self.memory_words(batch.facts)
        memory = weights[..., None] * self.embedding(ids)
        evidence = Evidence(keys, keys + words, layout.mask, memory, weights > 0)
        past = words.new_zeros(len(batch), KERNEL - 1, words.shape[-1])
        position = layout.rows.new_zeros(len(batch), 1)
        return Reading(evidence, [position, *[past] * len(self.decoder)])

    @torch.no_grad()
    def memory_words(self, facts: Text) -> tuple[Tensor, Tensor]:
        """The weightiest words of each example, and their weights, of which the greatest is 1.

        A word's weight is the number of snippets with it, times its likeness to all the words.
        """
        ids, mask = facts.by_example.pad(facts.ids), facts.by_example.mask
        same = (ids[:, :, None] == ids[:, None]) & mask[:, None]
        first = mask & ~same.tril(-1).any(-1)
        directions = nn.functional.normalize(self.embedding.weight[ids], dim=-1) * first[..., None]
        likeness = (directions * directions.sum(1, keepdim=True)).sum(-1).clamp(min=0)
        weights, places = (same.sum(-1) * likeness).topk(min(MEMORY_WORDS, ids.shape[1]))
        return ids.gather(1, places), weights / weights[:, :1].clamp(min=1e-9)

    def advance(self, ids: Tensor, context: Evidence, state: State) -> tuple[Tensor, State]:
        position, *pasts = state
        states = self.embedding(ids, position + torch.arange(ids.shape[1], device=ids.device))
        for depth, layer in enumerate(self.decoder):
            states, pasts[depth] = layer(states, pasts[depth], context)
        return states, [position + ids.shape[1], *pasts]
