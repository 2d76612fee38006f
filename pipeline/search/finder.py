"""Searches with a latent model, and returns ranked products with their explanations."""

import re

import numpy as np

from pipeline.errors import PageqaError
from pipeline.search.benchmark.data import taught_words
from pipeline.search.benchmark.ragged import NONE
from pipeline.search.benchmark.words import words_without_numbers
from pipeline.search.explanations.explainers import explainer_for
from pipeline.search.explanations.graph import Graph
from pipeline.search.explanations.statements import Statement, Wording
from pipeline.search.latent.engine import Engine
from pipeline.search.results import (
    ALL_BOUGHT,
    Entity,
    Product,
    Reason,
    Results,
    not_personalised,
    require_searchable,
)
from pipeline.search.runs import best_items
from pipeline.text.stop_words import STOP_WORDS

SUGGESTIONS = 3


class Finder:
    def __init__(self, engine: Engine) -> None:
        self._engine, self._benchmark = engine, engine.benchmark
        self._explainer = explainer_for(engine)
        self._graph, self._wording = Graph(engine.benchmark), Wording(engine.benchmark)
        self._taught = taught_words(engine.benchmark, engine.with_categories)
        names, bought = engine.benchmark.names["user"], engine.benchmark.bought
        self._users = {names[id]: id for id in np.flatnonzero(bought.lengths).tolist()}

    def __call__(self, query: str, user: str | None, top: int) -> Results:
        require_searchable(query, user, top)
        words, known_text, notes = self._read(query)
        user_id, model = self._users.get((user or "").strip(), NONE), self._engine.model
        personalised = user_id != NONE and bool(model.domains or model.has_user_vectors)
        if user is not None and not personalised:
            unheeded = "This system takes no account of the user, so this is not personalised."
            notes.append(not_personalised(user) if user_id == NONE else unheeded)

        request = self._engine.request(np.array([user_id]), np.array([words]))
        scores = self._engine.scores(request)[0]
        items = best_items(scores, self._benchmark.owned[user_id], top).tolist()
        if not items:
            notes.append(ALL_BOUGHT)
        groups: list[list[Statement]] = [[] for _ in items]
        if self._explainer:
            groups = self._explainer.explain(request, items)
        names = self._benchmark.names
        products = [
            Product(
                rank,
                names["item"][item],
                names["title"][item] or None,
                self._wording.brand(item),
                round(float(scores[item]), 4),
                [self._reason(statement, known_text, user_id, item) for statement in statements],
            )
            for rank, (item, statements) in enumerate(zip(items, groups, strict=True), 1)
        ]
        return Results(query, user, personalised, notes, products)

    def _read(self, query: str) -> tuple[list[int], str, list[str]]:
        """The words that the model knows, as ids and as text, and notes on the rest."""
        vocabulary, taught = self._benchmark.vocabulary, self._taught
        words = [word for word in vocabulary.query(query) if word in taught]
        if not words:
            examples = np.unique(self._benchmark.queries["train"].values)[:SUGGESTIONS]
            known = ", ".join(repr(self._benchmark.names["query"][id]) for id in examples)
            raise PageqaError(f"the model knows no word of {query!r:.60}. Try one like {known}.")
        ids = {
            word: vocabulary.query(word)
            for word in words_without_numbers(query)
            if word not in STOP_WORDS
        }
        used = [word for word in ids if taught.intersection(ids[word])]
        ignored = [word for word in ids if word not in used] + re.findall(r"\d+", query)
        unasked = [word for word in used if self._benchmark.asked_words.isdisjoint(ids[word])]
        notes = []
        if ignored:
            notes.append(f"Ignored, as unknown to the model: {', '.join(ignored)}.")
        if unasked and self._engine.model.learns_from_queries:
            notes.append(f"In no training query, so results may not match: {', '.join(unasked)}.")
        return words, " ".join(used), notes

    def _reason(self, statement: Statement, query: str, user: int, item: int) -> Reason:
        relation, cited, share = statement.relation, statement.entities, statement.share
        exists = self._graph.exists(relation, np.array(cited), user, item).tolist() if cited else []
        entities = [
            Entity(self._wording.name(relation, entity), bool(user_has), bool(item_has))
            for entity, (user_has, item_has) in zip(cited, exists, strict=True)
        ]
        text = self._wording.sentence(statement, query)
        return Reason(text, relation, None if share is None else round(share, 6), entities)
