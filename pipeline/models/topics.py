"""Persona preference modelling (section 4.3): a Gaussian-softmax topic model of the history."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from pipeline.dataset.vectors import Example
from pipeline.models.base import Losses
from pipeline.models.batch import Layout
from pipeline.models.kernels import full_precision
from pipeline.models.layers import Memory
from pipeline.models.params import ModelSettings

TINY = 1e-30  # Keeps the log of an underflowed probability, and its gradient, finite.


class Preferences(NamedTuple):
    topics: Tensor  # θ: [examples, K]
    topic_words: Tensor  # β: [K, BoW words]
    words: Tensor  # d′: [examples, BoW words]
    vectors: Tensor  # V: [BoW words, d]
    memory: Memory  # M_t
    divergence: Tensor  # [examples]
    loss: Tensor  # [examples]
    absent: Tensor  # [examples], true where there is no history and so no persona


class TopicModel(nn.Module):
    needs_history = True  # Weights of format 1 learnt a persona for the empty history too.

    def __init__(self, settings: ModelSettings, bow_size: int, normalise: bool = False) -> None:
        super().__init__()
        self.settings, self._normalise = settings, normalise
        size, count = settings.hidden_size, settings.num_topics
        self.infer = nn.Sequential(
            nn.Linear(bow_size, size), nn.ReLU(), nn.Linear(size, size), nn.ReLU()
        )
        self.gaussian = nn.Linear(size, 2 * count)
        self.to_topics = nn.Linear(count, count)  # W_x
        # T starts near zero, so that the data and not chance decides which words go together.
        self.embeddings = nn.Parameter(nn.init.orthogonal_(torch.empty(count, size), gain=0.01))
        # A random W_x would mix the topics before they have become distinct.
        nn.init.eye_(self.to_topics.weight)
        self.background = nn.Buffer(torch.zeros(bow_size))

    def prepare(self, train: Sequence[Example]) -> None:
        """Start every topic at the word frequencies, or the first to learn them would dominate."""
        if self.settings.topic_background:
            counts = np.ones(len(self.background))
            for example in train:
                counts[example.bow_words] += example.bow_counts
            self.background.copy_(torch.from_numpy(np.log(counts / counts.mean())))

    def new_word_vectors(self) -> nn.Parameter:
        """A V separate from the word embedding. Callers scale it by √d, like the embedding."""
        size = self.settings.hidden_size
        return nn.Parameter(torch.randn(len(self.background), size) / size**0.5)

    def word_distributions(self, vectors: Tensor) -> Tensor:
        return (self.embeddings @ vectors.T + self.background).softmax(-1)  # β, Eq. 24

    def forward(
        self, counts: Tensor, vectors: Tensor, noise: Tensor | None, progress: float = 1
    ) -> Preferences:
        """Without noise, x is the posterior mean."""
        mean, log_variance = self.gaussian(self.infer(counts.log1p())).chunk(2, -1)  # Eqs. 17-18
        sample = mean if noise is None else mean + noise * (log_variance / 2).exp()  # Eq. 19
        topics = self.to_topics(sample).softmax(-1)  # Eq. 20
        topic_words = self.word_distributions(vectors)
        words = topics @ topic_words + TINY  # Eq. 25
        present = counts.any(-1) | (not self.needs_history)
        memory = self._memory(topics, present)

        divergence = (mean.square() + log_variance.exp() - log_variance - 1).sum(-1) / 2
        # Eq. 30, on raw counts. With frequencies the KL term dominates and the topics collapse.
        warmup = self.settings.topic_warmup
        weight = min(1, progress / warmup) if warmup else 1
        loss = weight * divergence - (counts * words.log()).sum(-1)
        return Preferences(
            topics, topic_words, words, vectors, memory, divergence, loss * present, ~present
        )

    def _memory(self, topics: Tensor, present: Tensor) -> Memory:
        rows = topics[:, :, None] * self.embeddings  # Eq. 26, one row per topic
        if self._normalise:
            # Eq. 46 holds T's rows to length 1, where the other memories' have length √d.
            rows = nn.functional.normalize(rows.flatten(1)).view_as(rows) * rows.shape[-1] ** 0.5
        layout = Layout.full(len(topics), topics.shape[1], topics.device)
        layout = replace(layout, mask=layout.mask & present[:, None])
        return Memory(rows.flatten(0, 1), layout, present)

    def add_to(self, losses: Losses, user: Preferences) -> Losses:
        weight = self.settings.topic_loss_weight
        with full_precision(user.loss):
            penalty = weight * self.settings.orthogonality_weight * self.overlap()
        return Losses(losses.objective + weight * user.loss.sum(), losses.log_p, penalty)

    def overlap(self) -> Tensor:
        identity = torch.eye(len(self.embeddings), device=self.embeddings.device)
        return torch.linalg.vector_norm(self.embeddings @ self.embeddings.T - identity)  # Eq. 46
