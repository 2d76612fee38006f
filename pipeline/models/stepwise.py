"""Models whose decoder carries a state of fixed size: the recurrent and convolutional baselines.

One method, `advance`, serves training (whole answers) and decoding (a token for each beam).
"""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import torch
from torch import Tensor, nn

from pipeline.models.base import Generator, Losses
from pipeline.models.batch import Batch
from pipeline.models.kernels import attend, dropout, gold_log_probability
from pipeline.models.layers import Embedding, output_layer

Context = TypeVar("Context", bound=tuple[Any, ...])  # A named tuple of [examples, ...] tensors.
State = list[Tensor]  # Each is [rows, ...], with a row for each beam of each example.


@dataclass(frozen=True)
class Reading(Generic[Context]):
    """The encoder's output."""

    context: Context  # Fixed while decoding.
    state: State  # The decoder's initial state.
    loss: Tensor | float = 0.0  # Added to the objective.


def attend_one_head(queries: Tensor, keys: Tensor, values: Tensor, mask: Tensor) -> Tensor:
    """[rows, steps, d] queries attend to [examples, length, d] keys, shared by their beams."""
    grouped = queries.reshape(len(keys), 1, -1, queries.shape[-1])
    context = attend(grouped, keys[:, None], values[:, None], mask[:, None, None])
    return context.reshape(*queries.shape[:2], -1)


class Stepwise(Generator, Generic[Context]):
    def create_layers(self) -> None:
        self.embedding = Embedding(self.settings, self.vocab_size)
        self.norm = nn.LayerNorm(self.settings.hidden_size)
        self.output = output_layer(self.settings, self.embedding)

    @abstractmethod
    def read(self, batch: Batch) -> Reading[Context]:
        """Encode a batch. The answer may be used only in training, when `batch.noise` is set."""

    @abstractmethod
    def advance(self, ids: Tensor, context: Context, state: State) -> tuple[Tensor, State]:
        """[rows, steps] tokens -> [rows, steps, d] states, and the state after the last."""

    def logits(self, states: Tensor, owners: Tensor, context: Context) -> Tensor:
        """[tokens, d] states, and the example of each -> [tokens, words]"""
        return self.output(dropout(self.norm(states), self.settings.dropout, self.training))

    def token_loss(self, states: Tensor, batch: Batch, context: Context) -> Tensor | float:
        """An auxiliary loss on the decoder's [tokens, d] states, added to the objective."""
        return 0.0

    def forward(self, batch: Batch) -> Losses:
        reading, layout = self.read(batch), batch.prefix.by_example
        grid, _ = self.advance(layout.pad(batch.prefix.ids), reading.context, reading.state)
        states = layout.unpad(grid)
        logits = self.logits(states, layout.rows, reading.context)
        losses = self.answer_losses(*gold_log_probability(logits, batch.targets))
        extra = reading.loss + self.token_loss(states, batch, reading.context)
        return losses._replace(objective=losses.objective + extra)

    def start_decoding(self, batch: Batch) -> "StepwiseDecoding":
        return StepwiseDecoding(self, self.read(batch))


class StepwiseDecoding:
    def __init__(self, model: Stepwise[Any], reading: Reading[Any]) -> None:
        self._model, self._context = model, reading.context
        self._state = [part[:, None] for part in reading.state]  # [examples, beams, ...]

    def step(self, tokens: Tensor) -> Tensor:
        model = self._model
        examples, beams = tokens.shape
        state = [
            part.expand(examples, beams, *part.shape[2:]).flatten(0, 1) for part in self._state
        ]
        states, state = model.advance(tokens.reshape(-1, 1), self._context, state)
        self._state = [part.unflatten(0, tokens.shape) for part in state]
        owners = torch.arange(examples * beams, device=tokens.device) // beams
        words = model.logits(states[:, 0], owners, self._context).softmax(-1)
        return words.unflatten(0, tokens.shape)

    def follow(self, parents: Tensor) -> None:
        examples = torch.arange(len(parents), device=parents.device)[:, None]
        self._state = [part[examples, parents] for part in self._state]

    def keep(self, examples: Tensor) -> None:
        self._context = self._context._make(part[examples] for part in self._context)
        self._state = [part[examples] for part in self._state]
