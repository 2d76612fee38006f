"""One question's facts and history, by the pipeline's own cleaning, chunking and retriever."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from pipeline.answering.messages import Citation, GivenFact, Query, as_fact
from pipeline.answering.snippets import Collection, CollectionCache
from pipeline.corpus.cleaning import clean_text
from pipeline.dataset.chunking import query_of
from pipeline.facts import Fact
from pipeline.grounding.hedges import is_bare_reply_to_another
from pipeline.retrieval.base import (
    Reranker,
    Retriever,
    Search,
    SearchQuery,
    best_facts,
    best_snippets,
    first_snippets,
    topic_lines,
)
from pipeline.retrieval.params import RetrieveParams
from pipeline.store.reading import Product, Store
from pipeline.systems.messages import Question
from pipeline.text.tokens import tokens_of

Withholds = Callable[[Fact], bool]  # Of a whole post.


class Evidence(NamedTuple):
    question: Question
    posts: list[Fact]  # The whole post that each of the question's facts was cut from.

    def citation(self, place: int, excerpts: Sequence[str] = ()) -> Citation:
        """Where a system has reworded its excerpts, the whole snippet counts as used."""
        text, post = self.question.product_facts[place].text, self.posts[place]
        is_verbatim = excerpts and all(excerpt in text for excerpt in excerpts)
        passages = tuple(excerpts) if is_verbatim else (text,)
        details = post.id, post.date, post.rating, post.url, post.question or None
        return Citation(text, post.source, *details, post.text, passages)


class EvidenceFinder:
    def __init__(
        self,
        store: Callable[[], Store],
        snippet_tokens: int,
        retriever: Retriever,
        counts: RetrieveParams,
        reranker: Reranker | None = None,
    ) -> None:
        """`store` is called only once something has to be looked up."""
        self._store, self._snippet_tokens = store, snippet_tokens
        self._retriever, self._reranker, self._counts = retriever, reranker, counts
        self._cache = CollectionCache(snippet_tokens, retriever)

    def product(self, query: Query) -> Product | None:
        """None if facts are given in its place. Any thread may call this at any time."""
        if query.facts or query.asin is None:
            return None
        return self._store().product(query.asin.strip())

    def find(self, query: Query, withholds: Withholds | None = None) -> Evidence:
        text, product = clean_text(query.question), self.product(query)
        tokens = tokens_of(text)
        search = SearchQuery(text, tuple(query_of(tokens)))
        posts = self._of_product(product.parent) if product else self._given(query.facts or [])
        facts = self._facts(posts, search, withholds, is_given=not product)
        if product and not self._store().is_snapshot:  # That must match the pipeline's examples.
            facts = [fact for fact in facts if not is_bare_reply_to_another(text, fact)]
        history, whole = self._history(query, search)
        question = Question(
            text,
            facts,
            history,
            asin=query.asin and query.asin.strip(),
            title=product.title if product else None,
            user_id=(query.user or "").strip() or None,
            tokens=tokens,
            topic_tokens=topic_lines(whole, history, self._counts.topic_snippets),
        )
        return Evidence(question, [posts.post_of[fact] for fact in facts])

    def _facts(
        self, posts: Collection, asked: SearchQuery, withholds: Withholds | None, is_given: bool
    ) -> list[Fact]:
        """Given facts keep their order if they all fit, unless there is a reranker."""
        snippets = posts.snippets
        if is_given and len(snippets) <= self._counts.facts and not self._reranker:
            return first_snippets(snippets, self._counts.facts)
        search = Search.of_all(asked, snippets)
        if withholds:
            visible = np.array([not withholds(posts.post_of[each]) for each in snippets], bool)
            search = search._replace(visible=visible)
        return next(best_facts(posts.retriever, self._reranker, [search], snippets, self._counts))

    def _history(self, query: Query, asked: SearchQuery) -> tuple[list[Fact], list[Fact]]:
        """The best of it, and all of it."""
        count = self._counts.history
        if not query.history and query.user:
            posts = self._of_user(query.user.strip())
        else:
            posts = self._given(query.history or [])
            if len(posts.snippets) <= count:
                return first_snippets(posts.snippets, count), posts.snippets
        searches = [Search.of_all(asked, posts.snippets)]
        return next(best_snippets(posts.retriever, searches, posts.snippets, count)), posts.snippets

    def _of_product(self, parent: str) -> Collection:
        store = self._store()
        posts = partial(store.product_posts, parent)
        return self._cache.get(("product", parent), store.product_revision(parent), posts)

    def _of_user(self, user: str) -> Collection:
        store = self._store()
        posts = partial(store.user_posts, user)
        return self._cache.get(("user", user), store.user_revision(user), posts)

    def _given(self, items: Sequence[GivenFact]) -> Collection:
        posts = (
            post._replace(text=clean_text(post.text), question=clean_text(post.question))
            for post in map(as_fact, items)
        )
        return Collection(posts, self._snippet_tokens, self._retriever)
