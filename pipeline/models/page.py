"""PAGE (Deng et al.), put together from its parts. TFMR and the ablations leave some out."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

import torch
from torch import Tensor, nn

from pipeline.dataset.vectors import Example
from pipeline.dataset.vocabulary import FIRST_WORD, UNK
from pipeline.models.base import Generator, Losses
from pipeline.models.batch import Batch, Layout, collate, to_device
from pipeline.models.decoder import Decoder, IncrementalDecoder
from pipeline.models.diagnostics import persona_use, topic_use
from pipeline.models.encoder import BiAttention, Encoder
from pipeline.models.kernels import MASKED, Linear, gold_log_probability, linear
from pipeline.models.layers import Embedding, Memory
from pipeline.models.pointer import Pointer
from pipeline.models.registry import Parts
from pipeline.models.topics import Preferences, TopicModel
from pipeline.models.views import View
from pipeline.settings import ModelSettings

DIAGNOSED_EXAMPLES = 64


class Context(NamedTuple):
    memories: list[Memory]  # M_q, M_f, M_h, M_t
    views: list[View]
    user: Preferences | None


class Page(Generator):
    def __init__(
        self, settings: ModelSettings, parts: Parts, vocab_size: int, bow_size: int
    ) -> None:
        super().__init__()
        self.settings, self.parts, self.vocab_size = settings, parts, vocab_size
        self.bow_size = bow_size if parts.topics else 0
        self.noise_size = settings.num_topics if parts.topics else 0
        size, evidence = settings.hidden_size, 2 if parts.history == "memory" else 1
        memories = 1 + evidence + parts.topics

        self.embedding = Embedding(settings, vocab_size)
        self.encoder = Encoder(settings)
        self.bi_attention = nn.ModuleList(BiAttention(size) for _ in range(evidence))
        self.topic_model = TopicModel(settings, bow_size) if parts.topics else None
        self.decoder = Decoder(settings, memories)
        self.pointer = Pointer(settings, memories) if parts.pointer else None
        self.output = Linear(size, vocab_size)  # W_v
        if settings.tie_embeddings:
            self.output.weight = self.embedding.weight

    def collate(self, examples: Sequence[Example]) -> Batch:
        return collate([self._as_seen(example) for example in examples], self.bow_size)

    def encode(self, batch: Batch) -> Context:
        texts = [batch.question, batch.facts, batch.history][: 1 + len(self.bi_attention)]
        ids = torch.cat([text.ids for text in texts])
        positions = torch.cat([text.by_sequence.positions for text in texts])
        asked, *evidence = self.encoder(self.embedding(ids, positions), texts)
        memories = [Memory(asked, batch.question.by_example)]
        for attention, states, text in zip(self.bi_attention, evidence, texts[1:], strict=True):
            memories.append(attention(states, text, memories[0]))
        copyable = [(memory, text.ids) for memory, text in zip(memories, texts, strict=True)]
        user = self.preferences(batch)
        views = self.pointer.views(copyable, user) if self.pointer else []
        return Context([*memories, user.memory] if user else memories, views, user)

    def preferences(self, batch: Batch) -> Preferences | None:
        if not self.topic_model:
            return None
        vectors = self.embedding.weight[FIRST_WORD : FIRST_WORD + self.bow_size]
        with _full_precision(vectors):
            return self.topic_model(batch.bow, vectors * self.embedding.scale, batch.noise)

    def forward(self, batch: Batch) -> Losses:
        context, layout, gold = self.encode(batch), batch.prefix.by_example, batch.targets
        states = self.embedding(batch.prefix.ids, layout.positions)
        states = self.decoder(states, layout, context.memories)

        known = gold < self.vocab_size
        log_p, mean_log_p = gold_log_probability(
            self.output(states), gold.where(known, UNK)
        )  # Eq. 13
        if self.pointer:
            mixture = self.pointer(states, layout, context.views)
            log_p = mixture.log_probability(log_p.where(known, MASKED), gold)  # Eq. 44
            # Smoothing acts on γ_v P_v, the only view that is not zero at most words.
            mean_log_p = mean_log_p + mixture.log_gate[:, 0]
        nll = -log_p.sum()  # Eq. 45
        smoothing = self.settings.label_smoothing
        objective = (1 - smoothing) * nll - smoothing * mean_log_p.sum()

        penalty = torch.zeros_like(nll)
        if self.topic_model and context.user:  # Eq. 47
            weight = self.settings.topic_loss_weight
            objective = objective + weight * context.user.loss.sum()
            with _full_precision(nll):
                penalty = weight * self.settings.orthogonality_weight * self.topic_model.overlap()
        return Losses(objective, nll, penalty)

    def start_decoding(self, batch: Batch) -> "PageDecoding":
        return PageDecoding(self, batch)

    def repeated_layers(self) -> list[nn.Module]:
        return [*self.encoder.layers, *self.decoder.layers]

    def diagnose(self, examples: Sequence[Example]) -> dict[str, float]:
        with_history = [example for example in examples if example.bow_words]
        if not self.topic_model or len(with_history) < 2:
            return {}
        user = self.preferences(to_device(self.collate(with_history), self.device))
        assert user
        figures = topic_use(user)
        if self.pointer:
            batch = to_device(self.collate(with_history[:DIAGNOSED_EXAMPLES]), self.device)
            context, layout = self.encode(batch), batch.prefix.by_example
            states = self.embedding(batch.prefix.ids, layout.positions)
            states = self.decoder(states, layout, context.memories)
            figures |= persona_use(
                self.pointer(states, layout, context.views), states, self.bow_size
            )
        return figures

    def _as_seen(self, example: Example) -> Example:
        facts, history = example.facts, example.history
        if self.parts.history != "memory":
            facts, history = facts + (history if self.parts.history == "as_facts" else []), []
        answer = example.answer
        if max(answer, default=0) >= self.vocab_size:
            # A word that this system can neither spell nor copy is UNK to it.
            copyable = set(chain(example.question, *facts, *history)) if self.pointer else set()
            answer = [id if id < self.vocab_size or id in copyable else UNK for id in answer]
        return replace(example, answer=answer, facts=facts, history=history)


class PageDecoding:
    def __init__(self, model: Page, batch: Batch) -> None:
        context = model.encode(batch)
        self._model, self._views, self._position = model, context.views, 0
        self._decoder = IncrementalDecoder(model.decoder, context.memories)
        # Columns for the unknown words, so that the softmax gives them zeros without a copy.
        extra = batch.unknown_words if model.pointer else 0
        self._weight = nn.functional.pad(model.output.weight, (0, 0, 0, extra))
        self._bias = nn.functional.pad(model.output.bias, (0, extra), value=MASKED)

    def step(self, tokens: Tensor) -> Tensor:
        model, ids = self._model, tokens.flatten()
        layout = Layout.full(len(tokens), tokens.shape[1], tokens.device)
        states = self._decoder.step(
            model.embedding(ids, torch.full_like(ids, self._position)), layout
        )
        self._position += 1
        words = linear(states, self._weight, self._bias).softmax(-1)  # Eq. 13
        if model.pointer:
            words = model.pointer(states, layout, self._views).distribution(words)  # Eq. 44
        return layout.pad(words)

    def follow(self, parents: Tensor) -> None:
        self._decoder.follow(parents)

    def keep(self, examples: Tensor) -> None:
        self._decoder.keep(examples)
        self._views = [view.keep(examples) for view in self._views]


def _full_precision(like: Tensor) -> torch.autocast:
    return torch.autocast("cpu" if like.is_meta else like.device.type, enabled=False)
