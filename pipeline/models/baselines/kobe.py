"""KOBE (Chen et al., 2019): a Transformer that knows the user only as one of K clusters."""

from collections.abc import Sequence
from dataclasses import replace

import torch
from torch import Tensor, nn

from pipeline.dataset.vectors import Example
from pipeline.dataset.vocabulary import Vocabulary
from pipeline.models.base import Generator, Losses
from pipeline.models.batch import Batch, Layout, Text, to_device
from pipeline.models.decoder import Decoder, IncrementalDecoder
from pipeline.models.diagnostics import topic_use
from pipeline.models.encoder import BiAttention, Encoder
from pipeline.models.kernels import full_precision, gold_log_probability
from pipeline.models.layers import Embedding, Memory, output_layer
from pipeline.models.topics import Preferences, TopicModel


class Kobe(Generator):
    def create_layers(self) -> None:
        settings, size = self.settings, self.settings.hidden_size
        self.noise_size = settings.num_topics
        self.embedding = Embedding(settings, self.vocab_size)
        # The topic model has its own word vectors, so no gradient joins it to the Transformer.
        # They and the clusters are scaled as the embedding is, so that they learn as fast.
        self.topic_model = TopicModel(settings, self.bow_size)
        self.topic_vectors = self.topic_model.new_word_vectors()
        # The last cluster is for users with no history.
        self.cluster_embedding = nn.Parameter(torch.zeros(settings.num_topics + 1, size))
        self.question_encoder, self.knowledge_encoder = Encoder(settings), Encoder(settings)
        self.bi_attention = BiAttention(size)
        self.decoder = Decoder(settings, memories=1)
        self.output = output_layer(settings, self.embedding)

    def prepare(self, train: Sequence[Example], vocabulary: Vocabulary) -> None:
        self.topic_model.prepare(train)

    def preferences(
        self, bow: Tensor, noise: Tensor | None = None, progress: float = 1
    ) -> Preferences:
        with full_precision(bow):
            return self.topic_model(bow, self.topic_vectors * self.embedding.scale, noise, progress)

    @torch.no_grad()
    def clusters(self, bow: Tensor) -> Tensor:
        top_topic = self.preferences(bow).topics.argmax(-1)
        has_history = bow.any(-1)
        return top_topic.where(has_history, self.settings.num_topics)

    def encode(self, batch: Batch) -> Memory:
        """The question's states, then the facts' as seen from the question, as one memory."""
        scaled = self.cluster_embedding * self.embedding.scale
        attribute = nn.functional.embedding(self.clusters(batch.bow), scaled)

        def encoded(encoder: Encoder, text: Text) -> Tensor:
            words = self.embedding(text.ids, text.by_sequence.positions)
            return encoder(words + attribute.index_select(0, text.by_example.rows), [text])[0]

        question = Memory(encoded(self.question_encoder, batch.question), batch.question.by_example)
        fact_states = encoded(self.knowledge_encoder, batch.facts)
        facts = self.bi_attention(fact_states, batch.facts, question)
        grid = torch.cat([question.layout.pad(question.states), facts.layout.pad(facts.states)], 1)
        mask = torch.cat([question.layout.mask, facts.layout.mask], 1)
        layout = replace(Layout.full(len(grid), grid.shape[1], grid.device), mask=mask)
        return Memory(grid.flatten(0, 1), layout)

    def forward(self, batch: Batch) -> Losses:
        layout = batch.prefix.by_example
        words = self.embedding(batch.prefix.ids, layout.positions)
        logits = self.output(self.decoder(words, layout, [self.encode(batch)]))
        losses = self.answer_losses(*gold_log_probability(logits, batch.targets))
        return self.topic_model.add_to(
            losses, self.preferences(batch.bow, batch.noise, batch.progress)
        )

    def start_decoding(self, batch: Batch) -> "KobeDecoding":
        return KobeDecoding(self, batch)

    def repeated_layers(self) -> list[nn.Module]:
        return [*self.question_encoder.layers, *self.knowledge_encoder.layers, *self.decoder.layers]

    def diagnose(self, examples: Sequence[Example]) -> dict[str, float]:
        with_history = [example for example in examples if example.bow_words]
        if not with_history:
            return {}
        bow = to_device(self.collate(with_history).bow, self.device)
        return topic_use(self.preferences(bow))

    def topics(self, batch: Batch) -> tuple[Tensor, Tensor]:
        user = self.preferences(batch.bow)
        return user.topics, user.topic_words


class KobeDecoding(IncrementalDecoder):
    def __init__(self, model: Kobe, batch: Batch) -> None:
        super().__init__(model.embedding, model.decoder, [model.encode(batch)])
        self._output = model.output

    def step(self, tokens: Tensor) -> Tensor:
        states, layout = self.advance(tokens)
        return layout.pad(self._output(states).softmax(-1))
