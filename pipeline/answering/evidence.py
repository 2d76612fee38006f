"""One question's facts and history, by the pipeline's own cleaning, chunking and retriever."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

import numpy as np

from pipeline.answering.messages import GivenFact, Query, as_fact
from pipeline.answering.snippets import Collection, CollectionCache, Withholds
from pipeline.answering.things.meaning import Belongings
from pipeline.corpus.cleaning import clean_post, clean_text
from pipeline.dataset.chunking import query_of
from pipeline.errors import NoEvidenceError
from pipeline.facts import LISTING, Fact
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
from pipeline.store.posts import public
from pipeline.store.reading import Product, Store
from pipeline.systems.grounded.weighing import ROUND
from pipeline.systems.messages import Question
from pipeline.text.tokens import tokens_of

LISTING_FACTS = 2
MOST_BELONGINGS = 100  # Posts, and products.


class EvidenceFinder:
    def __init__(
        self,
        store: Callable[[], Store],
        snippet_tokens: int,
        retriever: Retriever,
        counts: RetrieveParams,
        reranker: Reranker | None = None,
        favours_listing: bool = False,
    ) -> None:
        """`store` is called only once something has to be looked up."""
        self._favours_listing = favours_listing
        self._store, self._snippet_tokens = store, snippet_tokens
        self._retriever, self._reranker, self._counts = retriever, reranker, counts
        self._cache = CollectionCache(snippet_tokens, retriever)

    def product(self, query: Query) -> Product | None:
        """None if facts are given in its place. Any thread may call this at any time."""
        if query.facts or query.asin is None:
            return None
        return self._store().product(query.asin.strip())

    def find(self, query: Query, withholds: Withholds | None = None) -> Question:
        text, product = clean_text(query.question), self.product(query)
        tokens = tokens_of(text)
        search = SearchQuery(text, tuple(query_of(tokens)))
        posts = (
            self._of_product(product.parent, search) if product else self._given(query.facts or [])
        )
        facts = self._facts(posts, search, withholds, is_given=not product)
        history, whole = self._history(query, search)
        return Question(
            text,
            facts,
            history,
            asin=query.asin and query.asin.strip(),
            title=product.title if product else None,
            user_id=(query.user or "").strip() or None,
            tokens=tokens,
            topic_tokens=topic_lines(whole, history, self._counts.topic_snippets),
            posts=posts.holders_of(facts, withholds),
            arrivals=posts.arrivals,
        )

    def given(self, items: Sequence[GivenFact]) -> list[Fact]:
        return [
            public(post._replace(text=clean_post(post.text), question=clean_text(post.question)))
            for post in map(as_fact, items)
        ]

    def user_posts(self, query: Query) -> list[Fact]:
        """Oldest first."""
        if query.history or not query.user:
            return self.given(query.history or [])
        posts = self._store().user_posts(query.user.strip())
        return sorted(posts, key=lambda post: post.date or "")

    def belongings(self, query: Query) -> Belongings:
        """A given history takes the place of the user's posts, but not of their orders."""
        products = []
        with suppress(NoEvidenceError):
            products = self._store().user_products(query.user.strip()) if query.user else []
        posts = self.user_posts(query)
        return Belongings(posts[-MOST_BELONGINGS:], dict(products[-MOST_BELONGINGS:]))

    def _facts(
        self, posts: Collection, asked: SearchQuery, withholds: Withholds | None, is_given: bool
    ) -> list[Fact]:
        """Given facts keep their order if they all fit, unless a model is there to rank them."""
        snippets, is_ranked = posts.snippets, self._reranker or self._retriever.ranks_given_facts
        if is_given and len(snippets) <= self._counts.facts and not is_ranked:
            return first_snippets(snippets, self._counts.facts)
        search = Search.of_all(asked, snippets)
        if withholds:
            visible = np.array([not withholds(posts.post_of[each]) for each in snippets], bool)
            search = search._replace(visible=visible)
        facts = next(best_facts(posts.retriever, self._reranker, [search], snippets, self._counts))
        if not self._favours_listing or len(snippets) <= ROUND:
            return facts
        # However many customers there are, the shop's best two are among the first to be read.
        is_listing = np.array([each.source in LISTING for each in snippets])
        search = search._replace(visible=search.visible & is_listing)
        own = next(best_snippets(posts.retriever, [search], snippets, LISTING_FACTS))
        first = list(dict.fromkeys([*facts[: ROUND - LISTING_FACTS], *own]))
        return first_snippets([*first, *facts], self._counts.facts)

    def _history(self, query: Query, asked: SearchQuery) -> tuple[list[Fact], list[Fact]]:
        """The best of it, and all of it."""
        count = self._counts.history
        if not query.history and query.user:
            posts = self._of_user(query.user.strip(), asked)
        else:
            posts = self._given(query.history or [])
            if len(posts.snippets) <= count:
                return first_snippets(posts.snippets, count), posts.snippets
        searches = [Search.of_all(asked, posts.snippets)]
        return next(best_snippets(posts.retriever, searches, posts.snippets, count)), posts.snippets

    def _of_product(self, parent: str, asked: SearchQuery) -> Collection:
        store = self._store()
        posts = partial(store.product_posts, parent)
        return self._cache.get(("product", parent), store.product_revision(parent), posts, asked)

    def _of_user(self, user: str, asked: SearchQuery) -> Collection:
        store = self._store()
        posts = partial(store.user_posts, user)
        return self._cache.get(("user", user), store.user_revision(user), posts, asked)

    def _given(self, items: Sequence[GivenFact]) -> Collection:
        return Collection(self.given(items), self._snippet_tokens, self._retriever)
