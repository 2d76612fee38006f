"""Recurrent encoders and decoders. They stay in fp32, as rounding builds up over their steps."""

import torch
from torch import Tensor, nn

from pipeline.models.batch import Layout
from pipeline.models.kernels import full_precision
from pipeline.models.stepwise import State, look

Cell = type[nn.LSTM] | type[nn.GRU]


class Bidirectional(nn.Module):
    """Each direction sees its padding last, so neither needs torch's slow packed sequences."""

    def __init__(self, cell: Cell, size: int) -> None:
        super().__init__()
        self.ahead, self.back = (cell(size, size // 2, batch_first=True) for _ in range(2))

    def forward(self, words: Tensor, layout: Layout) -> tuple[Tensor, Tensor]:
        """[tokens, d] -> their states, and each row's two final states as [rows, d]."""
        if not len(words):
            return words, words
        last = layout.mask.sum(1).cumsum(0) - 1
        mirror = last[layout.rows] - layout.positions  # The token as far from the other end.
        with full_precision(words):
            ahead = layout.unpad(self.ahead(layout.pad(words))[0])
            back = layout.unpad(self.back(layout.pad(words.index_select(0, mirror)))[0])
        finals = [states.index_select(0, last) for states in (ahead, back)]
        return torch.cat([ahead, back.index_select(0, mirror)], -1), torch.cat(finals, -1)


class AttentiveDecoder(nn.Module):
    """Luong's attention without input feeding, so that training runs whole answers at once."""

    def __init__(self, cell: Cell, input_size: int, size: int) -> None:
        super().__init__()
        self.rnn = cell(input_size, size, batch_first=True)
        self.query = nn.Linear(size, size)
        self.combine = nn.Linear(2 * size, size)

    def forward(
        self, inputs: Tensor, state: State, source: Tensor, mask: Tensor
    ) -> tuple[Tensor, State]:
        """`state` is [h] for a GRU, and [h, c] for an LSTM."""
        before = tuple(part[None].to(inputs.dtype).contiguous() for part in state)
        with full_precision(inputs):
            states, after = self.rnn(inputs, before if before[1:] else before[0])
        found = look(self.query(states), source, source, mask)
        joined = self.combine(torch.cat([states, found], -1)).tanh()
        return joined, [part[0] for part in (after if before[1:] else [after])]
