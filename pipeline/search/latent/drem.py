"""DREM, in which relations are translations, and DREM-HGN, which builds its user by attention."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from pipeline.search.latent.attention import ZeroAttention
from pipeline.search.latent.base import Batch, Model, Request
from pipeline.search.params import ModelParams


class Drem(Model):
    """The query is the relation that takes a user to an item: s = u + q."""

    has_user_vectors = True
    learns_from_links = True

    def __init__(
        self, params: ModelParams, sizes: dict[str, int], relations: tuple[str, ...]
    ) -> None:
        super().__init__(params, sizes, relations)
        self.translations = nn.ParameterDict(
            (name, torch.empty(params.dimension).uniform_(-self.spread, self.spread))
            for name in relations
            if name != "item"
        )

    def intent(self, request: Request) -> Tensor:
        return self.user(request.users) + self.encode(request.words)

    def loss(self, batch: Batch) -> Tensor:
        item = self.vectors("item", batch.targets["item"])
        # The head and relation of each static triple. The batch holds the tails.
        triples = [(item, relation) for relation in self.translations]
        if self.has_user_vectors:
            user = self.user(batch.request.users)
            intent = user + self.encode(batch.request.words)
            triples.append((user, "word"))
        else:
            intent = self.intent(batch.request)
        static = torch.stack(
            [self.sampled(head + self.translations[name], name, batch) for head, name in triples]
        )
        static_loss, purchase_loss = static.sum(), self.purchase_loss(intent, batch)
        # Doubled, so that a purchase_weight of 0.5 gives the plain sum.
        return 2 * static_loss.lerp(purchase_loss, self.params.purchase_weight)


class Attention(NamedTuple):
    intent: Tensor
    domains: Tensor  # [batch, domains]
    entities: dict[str, Tensor]  # By domain: [batch, entities].


class DremHgn(Drem):
    has_user_vectors = False

    def __init__(
        self, params: ModelParams, sizes: dict[str, int], relations: tuple[str, ...]
    ) -> None:
        super().__init__(params, sizes, relations)
        self.domains = tuple(name for name in relations if name != "word")
        self.within = nn.ModuleDict(
            {
                domain: ZeroAttention(params.dimension, params.heads, params.zero_in_domains)
                for domain in self.domains
            }
        )
        self.across = ZeroAttention(params.dimension, params.heads)

    def intent(self, request: Request) -> Tensor:
        return self.attend(request).intent

    def attend(self, request: Request) -> Attention:
        query = self.encode(request.words)
        domain_vectors, weights = [], {}
        for domain in self.domains:
            entities, present = self.history(request, domain)
            domain_vector, weights[domain] = self.within[domain](query, entities, present)
            domain_vectors.append(domain_vector)
        values = torch.stack(domain_vectors, 1)  # An empty domain is one more zero vector.
        present = torch.ones(values.shape[:2], dtype=torch.bool)
        user, shares = self.across(query, values.flatten(0, 1), present)
        if self.params.gate_query:
            query = query * (1 - shares.sum(1, keepdim=True))
        return Attention(user + query, shares, weights)
