"""PAGE (Deng et al.), put together from its parts. TFMR and the ablations leave some out."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from pipeline.dataset.vectors import Example
from pipeline.dataset.vocabulary import FIRST_WORD, UNK, Vocabulary
from pipeline.models.base import Decoding, Generator, Losses
from pipeline.models.batch import Batch, to_device
from pipeline.models.decoder import Decoder, IncrementalDecoder
from pipeline.models.diagnostics import persona_use, topic_use
from pipeline.models.encoder import BiAttention, Encoder
from pipeline.models.kernels import MASKED, full_precision, gold_log_probability, word_logits
from pipeline.models.layers import Embedding, Memory, output_layer
from pipeline.models.pointer import Pointer
from pipeline.models.topic_fitting import fit_topics, start_from_clusters
from pipeline.models.topics import Preferences, TopicModel
from pipeline.models.views import View

DIAGNOSED_EXAMPLES = 64


class Context(NamedTuple):
    memories: list[Memory]  # M_q, M_f, M_h, M_t
    views: list[View]
    user: Preferences | None


class Page(Generator):
    def create_layers(self) -> None:
        settings, parts = self.settings, self.parts
        self.noise_size = settings.num_topics if parts.topics else 0
        size = settings.hidden_size
        evidence = 2 if parts.history == "memory" else 1  # M_f, and M_h
        memories = 1 + evidence  # With M_q
        if parts.topics:
            memories += 1  # M_t

        self.embedding = Embedding(settings, self.vocab_size)
        self.encoder = Encoder(settings)
        self.bi_attention = nn.ModuleList(BiAttention(size) for _ in range(evidence))
        self.topic_model: TopicModel | None = None
        if parts.topics:
            self.topic_model = TopicModel(settings, self.bow_size, settings.normalise_topics)
        self.topic_vectors: Tensor | None = None
        if self.topic_model and (settings.topic_vectors == "own" or settings.topics_first):
            self.topic_vectors = self.topic_model.new_word_vectors()
        self.decoder = Decoder(settings, memories)
        self.pointer = Pointer(settings, memories) if parts.pointer else None
        self.output = output_layer(settings, self.embedding)  # W_v

    def prepare(self, train: Sequence[Example], vocabulary: Vocabulary) -> None:
        if self.topic_model:
            self.topic_model.prepare(train)
        if self._has_fixed_topics:
            assert self.topic_model and self.topic_vectors is not None
            start_from_clusters(self.topic_model, self.topic_vectors, train)
            fit_topics(self.topic_model, self.topic_vectors, train)
            self.topic_model.requires_grad_(False)
            self.topic_vectors.requires_grad_(False)

    @property
    def _has_fixed_topics(self) -> bool:
        return self.parts.topics and not self.parts.pretrained and self.settings.topics_first

    def encode(self, batch: Batch) -> Context:
        texts = [batch.question, batch.facts]
        if self.parts.history == "memory":
            texts.append(batch.history)
        ids = torch.cat([text.ids for text in texts])
        positions = torch.cat([text.by_sequence.positions for text in texts])
        question_states, *evidence = self.encoder(self.embedding(ids, positions), texts)
        question = Memory(question_states, batch.question.by_example)
        memories = [question]
        for attention, states, text in zip(self.bi_attention, evidence, texts[1:], strict=True):
            memories.append(attention(states, text, question))
        copyable = [(memory, text.ids) for memory, text in zip(memories, texts, strict=True)]
        user = self.preferences(batch) if self.topic_model else None
        views = self.pointer.views(copyable) if self.pointer else []
        if self.pointer and user:
            views.append(self.pointer.persona_view(user, self._scaled(self._bow_embedding)))
        if user:
            memories.append(user.memory)
        return Context(memories, views, user)

    def preferences(self, batch: Batch) -> Preferences:
        assert self.topic_model
        vectors = self._bow_embedding if self.topic_vectors is None else self.topic_vectors
        noise = None if self._has_fixed_topics else batch.noise
        with full_precision(vectors):
            return self.topic_model(batch.bow, self._scaled(vectors), noise, batch.progress)

    @property
    def _bow_embedding(self) -> Tensor:
        return self.embedding.weight[FIRST_WORD : FIRST_WORD + self.bow_size]

    def _scaled(self, vectors: Tensor) -> Tensor:
        return vectors * self.settings.hidden_size**0.5

    def forward(self, batch: Batch) -> Losses:
        context, states = self._read_answer(batch)
        log_p, mean_log_p = self._from_vocabulary(states, batch.targets)
        if self.pointer:
            mixture = self.pointer(states, batch.prefix.by_example, context.views)
            log_p = mixture.by_view(log_p, batch.targets).logsumexp(-1)  # Eq. 44
            # Smoothing acts on P_v, the only view that is not zero at most words.
            if self.settings.smooth_gate:
                mean_log_p = mean_log_p + mixture.log_gate[:, 0]
        losses = self.answer_losses(log_p, mean_log_p)  # Eq. 45
        if self.topic_model and context.user and not self._has_fixed_topics:
            return self.topic_model.add_to(losses, context.user)  # Eq. 47
        return losses

    def start_decoding(self, batch: Batch) -> Decoding:
        return PageDecoding(self, batch)

    def repeated_layers(self) -> list[nn.Module]:
        return [*self.encoder.layers, *self.decoder.layers]

    def diagnose(self, examples: Sequence[Example]) -> dict[str, float]:
        figures = self._topic_use(examples)
        if figures and self.pointer:
            with_history = [example for example in examples if example.bow_words]
            batch = to_device(self.collate(with_history[:DIAGNOSED_EXAMPLES]), self.device)
            context, states = self._read_answer(batch)
            mixture = self.pointer(states, batch.prefix.by_example, context.views)
            figures |= persona_use(mixture, states, self.bow_size)
        return figures

    def topics(self, batch: Batch) -> tuple[Tensor, Tensor]:
        user = self.preferences(batch)
        return user.topics, user.topic_words

    def word_sources(self, batch: Batch) -> list[str]:
        if not self.pointer:
            return super().word_sources(batch)
        context, states = self._read_answer(batch)
        mixture = self.pointer(states, batch.prefix.by_example, context.views)
        log_p, _ = self._from_vocabulary(states, batch.targets)
        terms = mixture.by_view(log_p, batch.targets)
        sources = ["vocabulary", "question", "facts"]  # In the order of the mixture's terms.
        if self.parts.history == "memory":
            sources.append("history")
        if self.parts.topics:
            sources.append("persona")
        return [sources[view] for view in terms.argmax(-1).tolist()]

    def _topic_use(self, examples: Sequence[Example]) -> dict[str, float]:
        with_history = [example for example in examples if example.bow_words]
        if not self.topic_model or len(with_history) < 2:
            return {}
        return topic_use(self.preferences(to_device(self.collate(with_history), self.device)))

    def _read_answer(self, batch: Batch) -> tuple[Context, Tensor]:
        context, layout = self.encode(batch), batch.prefix.by_example
        states = self.embedding(batch.prefix.ids, layout.positions)
        return context, self.decoder(states, layout, context.memories)

    def _from_vocabulary(self, states: Tensor, gold: Tensor) -> tuple[Tensor, Tensor]:
        """Eq. 13: log P_v of the gold words, and its mean over all words."""
        known = gold < self.vocab_size
        log_p, mean_log_p = gold_log_probability(self.output(states), gold.where(known, UNK))
        return log_p.where(known, MASKED), mean_log_p


class PageDecoding(IncrementalDecoder):
    def __init__(self, model: Page, batch: Batch) -> None:
        context = model.encode(batch)
        super().__init__(model.embedding, model.decoder, context.memories)
        self._pointer, self._views = model.pointer, context.views
        unknown_words = batch.unknown_words if model.pointer else 0
        examples = len(batch.question.by_example.mask)
        self._logits = word_logits(model.output, unknown_words, examples)

    def step(self, tokens: Tensor) -> Tensor:
        states, layout = self.advance(tokens)
        words = self._logits(states).softmax(-1)  # Eq. 13
        if self._pointer:
            words = self._pointer(states, layout, self._views).distribution(words)  # Eq. 44
        return layout.pad(words)

    def keep(self, examples: Tensor) -> None:
        super().keep(examples)
        self._views = [view.keep(examples) for view in self._views]
