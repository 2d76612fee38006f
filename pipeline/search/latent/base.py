"""What the five models share: a query encoder, negative sampling, and scores s·i + b."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import softplus

from pipeline.search.benchmark.data import RELATIONS
from pipeline.search.benchmark.ragged import NONE
from pipeline.search.latent.sparse import Table, send
from pipeline.search.params import ModelParams


class Request(NamedTuple):
    """Like a batch, it holds only ids, and is on the host."""

    users: Tensor  # [batch]; NONE for an unknown user.
    words: Tensor  # [batch, words]
    history: dict[str, Tensor]  # By domain: [batch, entities].


class Batch(NamedTuple):
    request: Request
    targets: dict[str, Tensor]  # By relation: [batch]; NONE where the example has no such link.
    negatives: dict[str, Tensor]  # By relation: [samples], shared by the batch.
    negative_weight: float  # k / samples, so that the shared samples count as k negatives.
    ngrams: Tensor  # [batch, window]


class Model(nn.Module):
    domains: tuple[str, ...] = ()  # The parts of a user's history that the model reads.
    starts_at_zero: tuple[str, ...] = ()  # The kinds of entity whose vectors start at zero.
    has_user_vectors = False
    learns_from_queries = True
    learns_from_links = False

    def __init__(
        self, params: ModelParams, sizes: dict[str, int], relations: tuple[str, ...]
    ) -> None:
        super().__init__()
        self.params, self.relations, width = params, relations, params.dimension
        kinds = [RELATIONS[relation] for relation in relations]
        if self.has_user_vectors:
            kinds.append("user")
        self.vectors = Table({kind: sizes[kind] for kind in kinds}, width)
        self.biases = Table({name: sizes[RELATIONS[name]] for name in relations}, 1, decays=False)
        self.spread = 0.5 / width
        for kind in sorted(set(kinds) - set(self.starts_at_zero)):
            self.vectors.all_of(kind).uniform_(-self.spread, self.spread)
        self.projection = nn.Linear(width, width)
        nn.init.xavier_uniform_(self.projection.weight)
        nn.init.zeros_(self.projection.bias)

    @property
    def history_size(self) -> int:
        return self.params.history if self.domains else 0

    @property
    def window(self) -> int:
        """The words in each of a batch's n-grams."""
        return 1

    def intent(self, request: Request) -> Tensor:
        """The search intent s, as [batch, dimension]."""
        raise NotImplementedError

    def loss(self, batch: Batch) -> Tensor:
        """Summed over the batch."""
        raise NotImplementedError

    def all_of(self, relation: str) -> Tensor:
        return self.vectors.all_of(RELATIONS[relation])

    def score(self, intent: Tensor) -> Tensor:
        return intent @ self.all_of("item").T + self.biases.all_of("item").T

    def encode(self, words: Tensor) -> Tensor:
        """q = tanh(W · mean(words) + b)"""
        count = self.is_present(words).sum(1, keepdim=True).clamp(min=1)
        return self.projection(self.vectors("word", words).sum(1) / count).tanh()

    def is_present(self, ids: Tensor) -> Tensor:
        return send(ids != NONE, self.projection.weight.device)

    def user(self, users: Tensor) -> Tensor:
        return self.vectors("user", users)

    def history(self, request: Request, domain: str) -> tuple[Tensor, Tensor]:
        """The vectors of the entities that are present, and where those are."""
        present = request.history[domain] != NONE
        return self.vectors(RELATIONS[domain], request.history[domain][present]), present

    def sampled(self, heads: Tensor, relation: str, batch: Batch) -> Tensor:
        """−log σ(x·t + b) − Σ log σ(−x·t′ − b′) for each example, or 0 if it has no target."""
        targets, size = batch.targets[relation], len(heads)
        ids = torch.cat([targets, batch.negatives[relation]])
        vectors = self.vectors(RELATIONS[relation], ids)
        positives, negatives = vectors.split([size, len(ids) - size])
        bias = self.biases(relation, ids)[:, 0]
        positive_loss = softplus(-(heads * positives).sum(1) - bias[:size])
        negative_loss = softplus(torch.addmm(bias[size:], heads, negatives.T)).sum(1)
        return (positive_loss + batch.negative_weight * negative_loss) * self.is_present(targets)

    def purchase_loss(self, intent: Tensor, batch: Batch) -> Tensor:
        has_query = self.is_present(batch.request.words[:, 0])
        return (self.sampled(intent, "item", batch) * has_query).sum()
