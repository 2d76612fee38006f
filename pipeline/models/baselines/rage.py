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
from pipeline.models.stepwise import Reading, State, Stepwise, attend_one_head

KERNEL = 3
MEMORY_WORDS = 100


class Evidence(NamedTuple):
    keys: Tensor  # The question's states: [examples, length, d]
    values: Tensor  # The keys plus the question's embeddings.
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
        windows = torch.cat([normed[:, shift : shift + length] for shift in range(KERNEL)], -1)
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
        question = attend_one_head(
            self.question_query(normed), evidence.keys, evidence.values, evidence.mask
        )
        # Hierarchical attention: the question's context is the query for the review memory.
        memory = evidence.memory
        reviews = attend_one_head(self.memory_query(question), memory, memory, evidence.memory_mask)
        gate = self.gate(torch.cat([normed, question, reviews], -1)).sigmoid()
        return states + gate * question + (1 - gate) * reviews, inputs[:, -(KERNEL - 1) :]


class Rage(Stepwise[Evidence]):
    def create_layers(self) -> None:
        super().create_layers()
        settings, depth = self.settings, range(self.settings.conv_layers)
        self.encoder = nn.ModuleList(GatedConvolution(settings) for _ in depth)
        self.encoder_norm = nn.LayerNorm(settings.hidden_size)
        self.decoder = nn.ModuleList(DecoderLayer(settings) for _ in depth)

    def as_seen(self, example: Example) -> Example:
        """Keep each snippet's distinct content words, so that a word counts once per snippet."""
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
        pasts = [past] * len(self.decoder)
        return Reading(evidence, [position, *pasts])

    @torch.no_grad()
    def memory_words(self, facts: Text) -> tuple[Tensor, Tensor]:
        """The ids and weights of each example's top words, scaled so that the top weight is 1.

        A word's weight is the number of snippets that have it, times its summed cosine similarity
        to the example's distinct words.
        """
        ids, mask = facts.by_example.pad(facts.ids), facts.by_example.mask
        same = (ids[:, :, None] == ids[:, None]) & mask[:, None]
        first = mask & ~same.tril(-1).any(-1)  # True at each word's first occurrence.
        directions = nn.functional.normalize(self.embedding.weight[ids], dim=-1) * first[..., None]
        similarity = (directions * directions.sum(1, keepdim=True)).sum(-1).clamp(min=0)
        weights, places = (same.sum(-1) * similarity).topk(min(MEMORY_WORDS, ids.shape[1]))
        return ids.gather(1, places), weights / weights[:, :1].clamp(min=1e-9)

    def advance(self, ids: Tensor, context: Evidence, state: State) -> tuple[Tensor, State]:
        position, *pasts = state
        states = self.embedding(ids, position + torch.arange(ids.shape[1], device=ids.device))
        for depth, layer in enumerate(self.decoder):
            states, pasts[depth] = layer(states, pasts[depth], context)
        return states, [position + ids.shape[1], *pasts]
