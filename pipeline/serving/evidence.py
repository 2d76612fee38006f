"""One question's facts and history, by the pipeline's own cleaning, chunking and retriever."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple, cast

import numpy as np

from pipeline.corpus.cleaning import clean_text
from pipeline.dataset.chunking import query_of
from pipeline.dataset.tokens import tokens_of
from pipeline.errors import PageqaError
from pipeline.grounding.hedges import is_bare_reply_to_another
from pipeline.grounding.passages import Passage
from pipeline.retrieval.base import (
    Reranker,
    Retriever,
    Search,
    SearchQuery,
    Snippet,
    best_facts,
    best_snippets,
    first_snippets,
    topic_lines,
)
from pipeline.retrieval.params import RetrieveParams
from pipeline.serving.catalogue import Catalogue
from pipeline.serving.messages import Citation, Fact, Post, Query, as_post
from pipeline.serving.snippets import Collection, CollectionCache, PostSnippet
from pipeline.systems.messages import Question

Withholds = Callable[[Post], bool]


class Evidence(NamedTuple):
    question: Question
    facts: list[PostSnippet]

    def citation(self, place: int, excerpts: Sequence[str] = ()) -> Citation:
        """Where a system has reworded its excerpts, the whole snippet counts as used."""
        text, post = self.facts[place].own_text, self.facts[place].post
        is_verbatim = excerpts and all(excerpt in text for excerpt in excerpts)
        passages = tuple(excerpts) if is_verbatim else (text,)
        details = post.id, post.date, post.rating, post.url, post.question
        return Citation(text, post.source, *details, post.text, passages)


class EvidenceFinder:
    def __init__(
        self,
        catalogue: Callable[[], Catalogue],
        snippet_tokens: int,
        retriever: Retriever,
        counts: RetrieveParams,
        reranker: Reranker | None = None,
    ) -> None:
        """`catalogue` is called only once something has to be looked up."""
        self._catalogue, self._snippet_tokens = catalogue, snippet_tokens
        self._retriever, self._reranker, self._counts = retriever, reranker, counts
        self._cache = CollectionCache(snippet_tokens, retriever)

    def check(self, query: Query) -> None:
        """Any thread may call this at any time."""
        if not clean_text(query.question):
            raise PageqaError("the question has no text besides markup")
        if not query.facts and query.asin is not None:
            self._catalogue().parent_of(query.asin.strip())

    def find(self, query: Query, withholds: Withholds | None = None) -> Evidence:
        text = clean_text(query.question)
        tokens = tokens_of(text)
        search = SearchQuery(text, tuple(query_of(tokens)))
        found = cast(list[PostSnippet], self._facts(query, search, withholds))
        facts = [each for each in found if not _answers_another(text, each)]
        history, whole = self._history(query, search)
        question = Question(
            text,
            facts=[snippet.text for snippet in facts],
            history=[snippet.text for snippet in history],
            tokens=tokens,
            facts_tokens=[snippet.tokens for snippet in facts],
            history_tokens=[snippet.tokens for snippet in history],
            sources=[snippet.source for snippet in facts],
            topic_tokens=topic_lines(whole, history, self._counts.topic_snippets),
        )
        return Evidence(question, facts)

    def _facts(
        self, query: Query, asked: SearchQuery, withholds: Withholds | None
    ) -> list[Snippet]:
        """Given facts keep their order if they all fit, unless there is a reranker."""
        if not query.facts and query.asin is not None:
            collection = self._product(query.asin.strip())
        else:
            collection = self._given(query.facts or [])
            if len(collection.snippets) <= self._counts.facts and not self._reranker:
                return first_snippets(collection.snippets, self._counts.facts)
        snippets = collection.snippets
        search = Search.of_all(asked, snippets)
        if withholds:
            visible = np.array([not withholds(each.post) for each in snippets], bool)
            search = search._replace(visible=visible)
        return next(
            best_facts(collection.retriever, self._reranker, [search], snippets, self._counts)
        )

    def _history(self, query: Query, asked: SearchQuery) -> tuple[list[Snippet], Sequence[Snippet]]:
        """The best of it, and all of it."""
        count = self._counts.history
        if not query.history and query.user:
            collection = self._user(query.user.strip())
        else:
            collection = self._given(query.history or [])
            if len(collection.snippets) <= count:
                return first_snippets(collection.snippets, count), collection.snippets
        snippets = collection.snippets
        searches = [Search.of_all(asked, snippets)]
        return next(best_snippets(collection.retriever, searches, snippets, count)), snippets

    def _product(self, asin: str) -> Collection:
        catalogue = self._catalogue()
        parent = catalogue.parent_of(asin)
        posts = partial(catalogue.product_posts, parent)
        return self._cache.get(("product", parent), catalogue.product_revision(parent), posts)

    def _user(self, user: str) -> Collection:
        catalogue = self._catalogue()
        posts = partial(catalogue.user_posts, user)
        return self._cache.get(("user", user), catalogue.user_revision(user), posts)

    def _given(self, items: Sequence[Fact]) -> Collection:
        posts = (post._replace(text=clean_text(post.text)) for post in map(as_post, items))
        return Collection(posts, self._snippet_tokens, self._retriever)


def _answers_another(question: str, snippet: PostSnippet) -> bool:
    post = snippet.post
    return bool(post.question) and is_bare_reply_to_another(
        question, Passage(snippet.own_text, post.source, post.question or "")
    )
