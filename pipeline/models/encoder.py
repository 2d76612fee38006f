"""The shared encoder and the bi-attention that follows it (sections 4.1.1, 4.1.2 and 4.2)."""

import math

import torch
from torch import Tensor, nn

from pipeline.models.batch import Layout, Text
from pipeline.models.kernels import MASKED, Linear
from pipeline.models.layers import FeedForward, Memory, SelfAttention
from pipeline.models.params import ModelSettings


class EncoderLayer(nn.Module):
    def __init__(self, settings: ModelSettings) -> None:
        super().__init__()
        self.attention = SelfAttention(settings)
        self.feed_forward = FeedForward(settings)

    def forward(self, states: Tensor, layouts: list[Layout]) -> Tensor:
        return self.feed_forward(self.attention(states, layouts))  # Eqs. 1-2, 14-15


class Encoder(nn.Module):
    """Encodes each question and snippet apart from the others, but all in one pass."""

    def __init__(self, settings: ModelSettings) -> None:
        super().__init__()
        self.layers = nn.ModuleList(EncoderLayer(settings) for _ in range(settings.encoder_layers))
        self.norm = nn.LayerNorm(settings.hidden_size)

    def forward(self, states: Tensor, texts: list[Text]) -> list[Tensor]:
        layouts = [text.by_sequence for text in texts if len(text.ids)]
        if not layouts:
            # The layers must still run, as distributed training expects every weight's gradient.
            layouts = [texts[0].by_sequence]
        for layer in self.layers:
            states = layer(states, layouts)
        return self.norm(states).split([len(text.ids) for text in texts])


class BiAttention(nn.Module):
    """Marks what in each snippet bears on the question. Eq. 7 is read as in BiDAF."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.similarity = nn.Parameter(torch.randn(3, size) / math.sqrt(3 * size))  # ω_U
        self.merge = Linear(4 * size, size)

    def forward(self, states: Tensor, snippets: Text, question: Memory) -> Memory:
        layout, owners = snippets.by_sequence, snippets.grouping.rows
        snippet = layout.pad(states)  # [snippets, L_f, d]
        query = question.layout.pad(question.states).index_select(0, owners)  # [snippets, L_q, d]
        query_mask = question.layout.mask[owners]

        # Eq. 3, with its three terms multiplied out: [snippets, L_f, L_q]
        for_question, for_snippet, for_product = self.similarity
        scores = (snippet @ (query * for_product + for_snippet).mT).to(states.dtype)
        scores = scores + (query * for_question).sum(-1).masked_fill(~query_mask, MASKED)[:, None]

        aligned = layout.unpad(scores.softmax(-1) @ query)  # Eqs. 4, 6
        salience = scores.amax(-1).masked_fill(~layout.mask, MASKED).softmax(-1)  # Eq. 5
        gist = (salience[:, None] @ snippet)[:, 0].index_select(0, layout.rows)  # Eq. 7
        joined = torch.cat([states, aligned, states * aligned, states * gist], -1)  # Eqs. 8, 16
        return Memory(self.merge(joined), snippets.by_example)
