"""DREM-HGN's part in `hybrid`: what the user's purchases add to its score for each product."""

import numpy as np
import torch
from torch import Tensor

from pipeline.search.benchmark.ragged import NONE, Ids
from pipeline.search.latent.engine import Engine, histories_of
from pipeline.search.runs import Scores


class Taste:
    def __init__(self, engine: Engine, products: int) -> None:
        """The benchmark's items are the first of the `products`."""
        self._engine, self._size = engine, engine.model.params.history
        items = engine.model.all_of("item")
        # Centred, so that a product which the model has never seen stands at the average.
        self._vectors = items.new_zeros(products, items.shape[1])
        self._vectors[: len(items)] = items - items.mean(0)

    def total(self, query: str, purchases: Ids) -> Scores:
        histories = np.stack([purchases, np.full_like(purchases, NONE)])
        user, stranger = self._intents(query, histories)
        return (self._vectors @ (user - stranger)).cpu().numpy()

    def parts(self, query: str, purchases: Ids, products: Ids) -> Scores:
        """What each product loses without each purchase."""
        read = min(len(purchases), self._size)
        histories = np.tile(purchases[: self._size + 1], (1 + read, 1))
        np.fill_diagonal(histories[1:], NONE)
        intents = self._intents(query, histories)
        effects = np.zeros((len(purchases), len(products)), np.float32)
        vectors = self._vectors[self._engine.tensor(products)]
        effects[:read] = ((intents[0] - intents[1:]) @ vectors.T).cpu().numpy()
        return effects

    @torch.no_grad()
    def _intents(self, query: str, histories: Ids) -> Tensor:
        engine, count = self._engine, len(histories)
        words = np.tile(engine.benchmark.vocabulary.query(query) or [NONE], (count, 1))
        entities = histories_of(engine.benchmark, histories, engine.model.domains, self._size)
        return engine.model.intent(engine.request(np.full(count, NONE), words, entities))
