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
        own_gate, *gates = self.log_gate.exp().split(1, -1)
        words = from_vocabulary.mul_(own_gate)
        for view, log_attention, gate in zip(self.views, self.log_attention, gates, strict=True):
            view.add_to(words, self.layout, log_attention, gate)
        return words


class Pointer(nn.Module):
    def __init__(self, settings: ModelSettings, views: int) -> None:
        super().__init__()
        self.settings = settings
        size, additive = settings.hidden_size, settings.pointer_attention == "additive"
        self.scorers = nn.ModuleList(Scorer(size, additive) for _ in range(views))
        self.gate = nn.Linear((1 + views) * size, 1 + views)  # W_γ, over [s; c^q; c^f; c^h; c^p]

    def views(self, texts: list[tuple[Memory, Tensor]]) -> list[View]:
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

    def persona_view(self, user: Preferences, embeddings: Tensor) -> View:
        """The last view. `embeddings` are the generator's own, of the BoW words."""
        scorer, settings = cast(Scorer, self.scorers[-1]), self.settings
        gate = self.gate.weight[:, -settings.hidden_size :]
        # d′ is about 1e-4, so in Eq. 27 it scales the keys and values to nothing.
        is_scaled = settings.persona_keys == "scaled"
        vectors = user.vectors if is_scaled else embeddings
        has_prior = settings.persona_prior or not is_scaled
        if settings.pointer_attention == "dot":
            scale = user.words if is_scaled else None
            prior = user.words.log() if has_prior else None
            return PersonaView(scorer, scale, vectors, vectors @ gate.T, prior, user.absent)
        # Additive attention needs M_p itself. All of it is too large, so take the top words' rows.
        weights, places = user.words.topk(min(settings.persona_words, len(vectors)))
        rows = nn.functional.embedding(places, vectors)
        if is_scaled:
            rows = weights[..., None] * rows  # Eq. 27
        bias = weights.log() if has_prior else torch.zeros_like(weights)
        bias = bias.masked_fill(user.absent[:, None], MASKED)
        gate_terms = (rows @ gate.T).masked_fill(user.absent[:, None, None], 0)
        return TokenView(scorer, scorer.keys(rows), gate_terms, places + FIRST_WORD, bias)
