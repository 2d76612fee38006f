"""The places that the pointer can copy a word from (Eqs. 34-41)."""

import math
from dataclasses import dataclass, replace
from typing import Protocol

import torch
from torch import Tensor, nn
from torch.nn.functional import linear

from pipeline.dataset.vocabulary import FIRST_WORD
from pipeline.models.batch import Layout
from pipeline.models.kernels import MASKED


class Scorer(nn.Module):
    """Compares decoder states with a memory, by scaled dot product or as in Eqs. 34-37."""

    def __init__(self, size: int, additive: bool) -> None:
        super().__init__()
        self.query = nn.Linear(size, size)
        self.key = nn.Linear(size, size, bias=False) if additive else None
        self.weigh = nn.Linear(size, 1, bias=False) if additive else None

    def keys(self, memory: Tensor) -> Tensor:
        # A dot product needs no W_k, as q·(W_k m) = (W_kᵀ q)·m.
        return self.key(memory) if self.key else memory

    def scaled_query(self, states: Tensor) -> Tensor:
        return self.query(states) / math.sqrt(states.shape[-1])

    def forward(self, states: Tensor, layout: Layout, keys: Tensor) -> Tensor:
        """[tokens, d] states and [examples, length, d] keys -> [tokens, length]"""
        if self.weigh:
            summed = keys.index_select(0, layout.rows) + self.query(states)[:, None]
            return self.weigh(summed.tanh())[..., 0]
        return layout.unpad(layout.pad(self.scaled_query(states)) @ keys.mT)


class View(Protocol):
    """Decoder states are [tokens, d], laid out one row per example."""

    @property
    def absent(self) -> Tensor:
        """[examples], true where there is nothing to copy."""

    def attend(self, states: Tensor, layout: Layout) -> tuple[Tensor, Tensor]:
        """log α, and the context's share of the gate logits: W_γ Mᵀα, computed as (M W_γᵀ)ᵀα."""

    def log_probability(self, log_attention: Tensor, layout: Layout, gold: Tensor) -> Tensor:
        """Eqs. 40-41 at the gold words alone: [tokens]."""

    def add_to(self, words: Tensor, layout: Layout, log_attention: Tensor, gate: Tensor) -> None:
        """Eqs. 40-41 at all words: add γ α to [tokens, words]. `gate` is [tokens, 1]."""

    def keep(self, examples: Tensor) -> "View": ...


@dataclass(frozen=True)
class TokenView:
    """A memory with its own words in each example."""

    scorer: Scorer
    keys: Tensor  # [examples, length, d]
    gate_terms: Tensor  # [examples, length, views]
    ids: Tensor  # [examples, length]
    bias: Tensor  # [examples, length], MASKED at padding

    @property
    def absent(self) -> Tensor:
        return self.bias[:, 0] <= MASKED

    def attend(self, states: Tensor, layout: Layout) -> tuple[Tensor, Tensor]:
        scores = self.scorer(states, layout, self.keys) + self.bias.index_select(0, layout.rows)
        log_attention = scores.log_softmax(-1)
        return log_attention, layout.unpad(layout.pad(log_attention.exp()) @ self.gate_terms)

    def log_probability(self, log_attention: Tensor, layout: Layout, gold: Tensor) -> Tensor:
        elsewhere = self.ids[layout.rows] != gold[:, None]
        return log_attention.masked_fill(elsewhere, MASKED).logsumexp(-1)

    def add_to(self, words: Tensor, layout: Layout, log_attention: Tensor, gate: Tensor) -> None:
        words.scatter_add_(1, self.ids[layout.rows], log_attention.exp().mul_(gate))

    def keep(self, examples: Tensor) -> "TokenView":
        return TokenView(
            self.scorer,
            keys=self.keys[examples],
            gate_terms=self.gate_terms[examples],
            ids=self.ids[examples],
            bias=self.bias[examples],
        )


@dataclass(frozen=True)
class PersonaView:
    """M_p of Eq. 27, whose row w is d′_w V_w. It is never built: d′ scales the scores instead.

    Most users have no history, so α has rows only for the `_tokens` of those who do.
    """

    scorer: Scorer
    scale: Tensor | None  # d′: [examples, BoW words]
    vectors: Tensor  # V: [BoW words, d]
    gate_terms: Tensor  # [BoW words, views]
    prior: Tensor | None  # log d′
    absent: Tensor  # [examples]

    def attend(self, states: Tensor, layout: Layout) -> tuple[Tensor, Tensor]:
        tokens = self._tokens(layout)
        rows = layout.rows[tokens]
        scores = linear(self.scorer.scaled_query(states[tokens]), self.vectors)
        scale = None if self.scale is None else self.scale.index_select(0, rows)
        if scale is not None:
            scores = scores * scale
        if self.prior is not None:
            scores = scores + self.prior.index_select(0, rows)
        log_attention = scores.log_softmax(-1)
        weights = log_attention.exp() if scale is None else log_attention.exp() * scale
        terms = (weights @ self.gate_terms).masked_fill(self.absent[rows, None], 0)
        return log_attention, terms.new_zeros(len(states), terms.shape[1]).index_copy(
            0, tokens, terms
        )

    def log_probability(self, log_attention: Tensor, layout: Layout, gold: Tensor) -> Tensor:
        tokens = self._tokens(layout)
        index = gold[tokens] - FIRST_WORD
        clamped = index.clamp(0, len(self.vectors) - 1)
        found = log_attention.gather(1, clamped[:, None])[:, 0].masked_fill(
            index != clamped, MASKED
        )
        return found.new_full(gold.shape, MASKED).index_copy(0, tokens, found)

    def add_to(self, words: Tensor, layout: Layout, log_attention: Tensor, gate: Tensor) -> None:
        tokens, bow = self._tokens(layout), words[:, FIRST_WORD : FIRST_WORD + len(self.vectors)]
        bow.index_add_(0, tokens, log_attention.exp().mul_(gate[tokens]))

    def _tokens(self, layout: Layout) -> Tensor:
        """On a GPU all are kept, as counting them would make the host wait."""
        if self.absent.is_cpu:
            return (~self.absent[layout.rows]).nonzero()[:, 0]
        return torch.arange(layout.tokens, device=self.absent.device)

    def keep(self, examples: Tensor) -> "PersonaView":
        prior = None if self.prior is None else self.prior[examples]
        scale = None if self.scale is None else self.scale[examples]
        return replace(self, scale=scale, prior=prior, absent=self.absent[examples])
