"""DREM's soft-matching paths and DREM-HGN's attention shares, for one user and query."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np
import torch

from pipeline.search.benchmark.ragged import NONE, Ids
from pipeline.search.benchmark.words import STOP_WORDS
from pipeline.search.explanations.statements import (
    MOST_ENTITIES,
    MOST_STATEMENTS,
    POPULARITY,
    Statement,
)
from pipeline.search.latent.base import Request
from pipeline.search.latent.drem import Drem, DremHgn
from pipeline.search.latent.engine import Engine
from pipeline.search.runs import Scores

HOP_PENALTY = 1.0  # γ
LEAST_SHARE = 1e-4


class Explainer(ABC):
    def __init__(self, engine: Engine) -> None:
        self.engine = engine

    @abstractmethod
    def explain(self, request: Request, items: Sequence[int]) -> list[list[Statement]]:
        """For each item."""

    @abstractmethod
    def citable(self, request: Request, relation: str) -> Ids:
        """The entities that a statement chooses from."""

    @abstractmethod
    def scores_without(self, request: Request, statements: list[Statement]) -> Scores:
        """Every item's score, once the user has lost the cited entities."""


class Paths(Explainer):
    """After the fact: the entities that lie close to both the user's end and the item's."""

    def __init__(self, engine: Engine, model: Drem) -> None:
        super().__init__(engine)
        self._model, benchmark = model, engine.benchmark
        worded = [word not in STOP_WORDS for word in benchmark.vocabulary.spellings]
        self._citable = {"word": np.flatnonzero(worded)} if benchmark.has_text else {}
        for relation in model.relations:
            if relation in benchmark.links:
                self._citable[relation] = np.unique(benchmark.links[relation].values)

    @torch.no_grad()
    def explain(self, request: Request, items: Sequence[int]) -> list[list[Statement]]:
        if request.users[0] == NONE:
            return [[Statement(POPULARITY, [], share=1.0)] for _ in items]
        model = self._model
        ends = torch.cat([model.intent(request), model.all_of("item")[list(items)]])
        found: list[list[Statement]] = [[] for _ in items]
        for relation, citable in self._citable.items():
            logits = (ends + model.translations[relation]) @ model.all_of(relation).T
            fits = logits.log_softmax(1).index_select(1, self.engine.tensor(citable))
            # S(e), with one static hop on each side.
            best = (fits[1:] + fits[0]).topk(min(MOST_ENTITIES, len(citable)))
            scores = (best.values - 2 * HOP_PENALTY).tolist()
            for statements, places, confidences in zip(
                found, best.indices.tolist(), scores, strict=True
            ):
                if places:
                    statements.append(
                        Statement(relation, citable[places].tolist(), None, confidences)
                    )
        return [sorted(each, key=_doubt)[:MOST_STATEMENTS] for each in found]

    def citable(self, request: Request, relation: str) -> Ids:
        return self._citable[relation]

    @torch.no_grad()
    def scores_without(self, request: Request, statements: list[Statement]) -> Scores:
        """Entities are no input of DREM's, so the user loses their part in the entities' span."""
        model = self._model
        cited = torch.cat([model.all_of(each.relation)[each.entities] for each in statements])
        lost = model.user(request.users) @ torch.linalg.pinv(cited) @ cited
        return model.score(model.intent(request) - lost)[0].cpu().numpy()


def _doubt(statement: Statement) -> float:
    return -max(statement.confidences or [])


class Shares(Explainer):
    """From within: where the attention went. That is the same for every item."""

    def __init__(self, engine: Engine, model: DremHgn) -> None:
        super().__init__(engine)
        self._model = model

    @torch.no_grad()
    def explain(self, request: Request, items: Sequence[int]) -> list[list[Statement]]:
        attention, found = self._model.attend(request), []
        for domain, share in zip(self._model.domains, attention.domains[0].tolist(), strict=True):
            if len(entities := self.citable(request, domain)):
                weights = attention.entities[domain][0, : len(entities)].cpu().numpy()
                # What the domain gave to its own zero vector goes to popularity.
                best = np.argsort(-weights, kind="stable")[:MOST_ENTITIES]
                found.append(
                    Statement(domain, entities[best].tolist(), share * float(weights.sum()))
                )
        found.append(Statement(POPULARITY, [], 1 - sum(each.share or 0 for each in found)))
        largest = sorted(found, key=lambda each: -(each.share or 0))[:MOST_STATEMENTS]
        return [[each for each in largest if (each.share or 0) >= LEAST_SHARE]] * len(items)

    def citable(self, request: Request, relation: str) -> Ids:
        entities = request.history[relation][0].cpu().numpy()
        return entities[entities != NONE]

    def scores_without(self, request: Request, statements: list[Statement]) -> Scores:
        history = dict(request.history)
        for relation, entities, *_ in statements:
            cited = torch.isin(history[relation], self.engine.tensor(np.array(entities)))
            history[relation] = history[relation].masked_fill(cited, NONE)
        return self.engine.scores(request._replace(history=history))[0]


def explainer_for(engine: Engine) -> Explainer | None:
    if isinstance(engine.model, DremHgn):
        return Shares(engine, engine.model)
    return Paths(engine, engine.model) if isinstance(engine.model, Drem) else None
