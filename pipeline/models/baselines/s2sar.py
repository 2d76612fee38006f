"""S2SAR (Gao et al., 2019): an attention LSTM over the question and facts as one text.

Per-S2SAR (Zhang et al., 2018) appends the history to that text.
"""

from dataclasses import replace
from typing import NamedTuple

import torch
from torch import Tensor, nn

from pipeline.dataset.vectors import Example
from pipeline.dataset.vocabulary import EOS
from pipeline.models.batch import Batch
from pipeline.models.recurrent import AttentiveDecoder, Bidirectional
from pipeline.models.stepwise import Reading, State, Stepwise


class Source(NamedTuple):
    states: Tensor  # [examples, length, d]
    mask: Tensor


class S2sar(Stepwise[Source]):
    def create_layers(self) -> None:
        super().create_layers()
        size = self.settings.hidden_size
        self.encoder = Bidirectional(nn.LSTM, size)
        self.bridge = nn.Linear(size, size)
        self.decoder = AttentiveDecoder(nn.LSTM, size, size)

    def as_seen(self, example: Example) -> Example:
        seen = super().as_seen(example)
        source = list(seen.question)
        for snippet in seen.facts:
            source += [EOS, *snippet]
        return replace(seen, question=source, facts=[])

    def read(self, batch: Batch) -> Reading[Source]:
        layout = batch.question.by_example
        states, summary = self.encoder(self.embedding(batch.question.ids), layout)
        hidden = self.bridge(summary).tanh()
        return Reading(Source(layout.pad(states), layout.mask), [hidden, torch.zeros_like(hidden)])

    def advance(self, ids: Tensor, context: Source, state: State) -> tuple[Tensor, State]:
        return self.decoder(self.embedding(ids), state, context.states, context.mask)
