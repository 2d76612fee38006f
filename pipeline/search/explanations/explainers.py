"""DREM's soft-matching paths and DREM-HGN's attention shares, for one user and query."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np
import torch

from pipeline.search.benchmark.ragged import NONE, Ids
from pipeline.search.explanations.graph import Graph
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
from pipeline.text.stop_words import STOP_WORDS

HOP_PENALTY = 1.0  # γ
LEAST_SHARE = 1e-4


class Explainer(ABC):
    """A latent model as `fidelity.Explained` describes it."""

    def __init__(self, engine: Engine) -> None:
        self.engine, self._graph = engine, Graph(engine.benchmark)

    def ask(self, user: int, query: int) -> Request:
        words = self.engine.benchmark.query_words(np.array([query]))
        return self.engine.request(np.array([user]), words)

    def scores(self, request: Request) -> Scores:
        return self.engine.scores(request)[0]

    def exists(self, relation: str, entities: Ids, user: int, item: int) -> Ids:
        return self._graph.exists(relation, entities, user, item)

    @abstractmethod
    def explain(self, request: Request, items: Sequence[int]) -> list[list[Statement]]: ...

    @abstractmethod
    def citable(self, request: Request, relation: str) -> Ids: ...

    @abstractmethod
    def scores_without(self, request: Request, statements: list[Statement]) -> Scores: ...


class Paths(Explainer):
    """Post-hoc explanations: the entities that are close to both the intent and the item."""

    def __init__(self, engine: Engine, model: Drem) -> None:
        super().__init__(engine)
        self._model, benchmark = model, engine.benchmark
        self._citable: dict[str, Ids] = {}
        if benchmark.has_text:
            is_content_word = [word not in STOP_WORDS for word in benchmark.vocabulary.spellings]
            self._citable["word"] = np.flatnonzero(is_content_word)
        for relation in model.relations:
            if relation in benchmark.links:
                self._citable[relation] = np.unique(benchmark.links[relation].values)

    @torch.no_grad()
    def explain(self, request: Request, items: Sequence[int]) -> list[list[Statement]]:
        if request.users[0] == NONE:
            return [[Statement(POPULARITY, [], share=1.0)] for _ in items]
        model = self._model
        # Row 0 is the user's end of a path, and the other rows are the items' ends.
        ends = torch.cat([model.intent(request), model.all_of("item")[list(items)]])
        by_item: list[list[Statement]] = [[] for _ in items]
        for relation, citable in self._citable.items():
            if not len(citable):
                continue
            logits = (ends + model.translations[relation]) @ model.all_of(relation).T
            log_p = logits.log_softmax(1)[:, self.engine.tensor(citable)]
            from_user, from_items = log_p[0], log_p[1:]
            # S(e), with one static hop on each side.
            best = (from_items + from_user).topk(min(MOST_ENTITIES, len(citable)))
            places, scores = best.indices.tolist(), (best.values - 2 * HOP_PENALTY).tolist()
            for row, statements in enumerate(by_item):
                entities = citable[places[row]].tolist()
                statements.append(Statement(relation, entities, confidences=scores[row]))
        return [
            sorted(statements, key=_confidence, reverse=True)[:MOST_STATEMENTS]
            for statements in by_item
        ]

    def citable(self, request: Request, relation: str) -> Ids:
        return self._citable[relation]

    @torch.no_grad()
    def scores_without(self, request: Request, statements: list[Statement]) -> Scores:
        """DREM takes no entities as input, so subtract the user's projection onto their span."""
        model = self._model
        cited = torch.cat(
            [model.all_of(statement.relation)[statement.entities] for statement in statements]
        )
        projection = model.user(request.users) @ torch.linalg.pinv(cited) @ cited
        return model.score(model.intent(request) - projection)[0].cpu().numpy()


def _confidence(statement: Statement) -> float:
    return max(statement.confidences or [])


def _share(statement: Statement) -> float:
    return statement.share or 0


class Shares(Explainer):
    """Intrinsic explanations: the model's attention weights, which are the same for every item."""

    def __init__(self, engine: Engine, model: DremHgn) -> None:
        super().__init__(engine)
        self._model = model

    @torch.no_grad()
    def explain(self, request: Request, items: Sequence[int]) -> list[list[Statement]]:
        attention = self._model.attend(request)
        statements = []
        for domain, share in zip(self._model.domains, attention.domains[0].tolist(), strict=True):
            entities = self.citable(request, domain)
            if not len(entities):
                continue
            weights = attention.entities[domain][0, : len(entities)].cpu().numpy()
            best = np.argsort(-weights, kind="stable")[:MOST_ENTITIES]
            entity_share = share * float(weights.sum())
            statements.append(Statement(domain, entities[best].tolist(), entity_share))
        # The rest went to zero vectors, across the domains or within one.
        statements.append(Statement(POPULARITY, [], 1 - sum(map(_share, statements))))
        largest = sorted(statements, key=_share, reverse=True)[:MOST_STATEMENTS]
        shown = [statement for statement in largest if _share(statement) >= LEAST_SHARE]
        return [shown for _ in items]

    def citable(self, request: Request, relation: str) -> Ids:
        entities = request.history[relation][0].numpy()
        return entities[entities != NONE]

    def scores_without(self, request: Request, statements: list[Statement]) -> Scores:
        history = dict(request.history)
        for statement in statements:
            relation = statement.relation
            cited = torch.isin(history[relation], self.engine.tensor(np.array(statement.entities)))
            history[relation] = history[relation].masked_fill(cited, NONE)
        return self.scores(request._replace(history=history))


def explainer_for(engine: Engine) -> Explainer | None:
    if isinstance(engine.model, DremHgn):
        return Shares(engine, engine.model)
    if isinstance(engine.model, Drem):
        return Paths(engine, engine.model)
    return None
