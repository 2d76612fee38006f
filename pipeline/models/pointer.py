"""The persona information summariser (section 4.4): a gated mixture of word distributions."""

from typing import NamedTuple, cast

import torch
from torch import Tensor, nn

from pipeline.dataset.vocabulary import FIRST_WORD
from pipeline.models.batch import Layout
from pipeline.models.kernels import MASKED
from pipeline.models.layers import Memory
from pipeline.models.params import ModelSettings
from pipeline.models.topics import Preferences
from pipeline.models.views import PersonaView, Scorer, TokenView, View


class Mixture(NamedTuple):
    """Eqs. 42-44 for some decoder states. The vocabulary is the first view, before `views`."""

    views: list[View]
    layout: Layout
    log_gate: Tensor  # log γ: [tokens, 1 + views]
    log_attention: list[Tensor]

    def by_view(self, from_vocabulary: Tensor, gold: Tensor) -> Tensor:
        """Each view's term of P(gold). As logs, so a closed gate cannot round one to zero."""
        copied = [
            view.log_probability(log_attention, self.layout, gold)
            for view, log_attention in zip(self.views, self.log_attention, strict=True)
        ]
        return torch.stack([from_vocabulary, *copied], -1) + self.log_gate

    def distribution(self, from_vocabulary: Tensor) -> Tensor:
        """Turn P_v, padded with zeros for the unknown words, into P. Works in place."""
        words = from_vocabulary.mul_(self.log_gate[:, :1].exp())
        gates = self.log_gate[:, 1:].split(1, -1)
        for view, log_gate, log_attention in zip(
            self.views, gates, self.log_attention, strict=True
        ):
            view.add_to(words, self.layout, (log_attention + log_gate).exp_())
        return words


class Pointer(nn.Module):
    def __init__(self, settings: ModelSettings, views: int) -> None:
        super().__init__()
        self.settings = settings
        size, additive = settings.hidden_size, settings.pointer_attention == "additive"
        self.scorers = nn.ModuleList(Scorer(size, additive) for _ in range(views))
        self.gate = nn.Linear((1 + views) * size, 1 + views)  # W_γ, over [s; c^q; c^f; c^h; c^p]

    def views(self, texts: list[tuple[Memory, Tensor]], user: Preferences | None) -> list[View]:
        """`texts` pairs each memory with the ids of its tokens."""
        scorers = cast(list[Scorer], self.scorers)
        # W_γ has a block of columns for s, and then one for each view's context.
        gates = self.gate.weight.split(self.settings.hidden_size, 1)[1:]
        views: list[View] = []
        for index, (memory, ids) in enumerate(texts):
            scorer, layout = scorers[index], memory.layout
            keys = scorer.keys(memory.states)
            gate_terms = memory.states @ gates[index].T
            views.append(
                TokenView(
                    scorer,
                    keys=layout.pad(keys),
                    gate_terms=layout.pad(gate_terms),
                    ids=layout.pad(ids),
                    bias=torch.where(layout.mask, 0, MASKED),
                )
            )
        if user:
            views.append(self._persona_view(user, scorers[-1], gates[-1]))
        return views

    def forward(self, states: Tensor, layout: Layout, views: list[View]) -> Mixture:
        log_attention, context_terms = [], []
        for view in views:
            view_attention, context_term = view.attend(states, layout)
            log_attention.append(view_attention)
            context_terms.append(context_term)
        state_weight = self.gate.weight[:, : states.shape[1]]
        state_term = nn.functional.linear(states, state_weight, self.gate.bias)
        logits = torch.stack([state_term, *context_terms]).sum(0, dtype=states.dtype)  # Eq. 43
        # A view with nothing to copy gets no weight. The vocabulary, in column 0, is never absent.
        absent = torch.stack([view.absent for view in views], -1)[layout.rows]
        logits = logits.masked_fill(nn.functional.pad(absent, (1, 0)), MASKED)
        return Mixture(views, layout, logits.log_softmax(-1), log_attention)

    def _persona_view(self, user: Preferences, scorer: Scorer, gate: Tensor) -> View:
        prior = self.settings.persona_prior
        if self.settings.pointer_attention == "dot":
            log_words = user.words.log() if prior else None
            return PersonaView(scorer, user.words, user.vectors, user.vectors @ gate.T, log_words)
        # Additive attention needs M_p itself. All of it is too large, so take the top words' rows.
        weights, places = user.words.topk(min(self.settings.persona_words, len(user.vectors)))
        rows = weights[..., None] * nn.functional.embedding(places, user.vectors)  # Eq. 27
        bias = weights.log() if prior else torch.zeros_like(weights)
        return TokenView(scorer, scorer.keys(rows), rows @ gate.T, places + FIRST_WORD, bias)
