"""One question's facts and history, by the pipeline's own cleaning, chunking and retriever."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from pipeline.corpus.cleaning import clean_text
from pipeline.dataset.chunking import chunk_text, query_of
from pipeline.dataset.tokens import tokens_of
from pipeline.errors import PageqaError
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
from pipeline.serving.index import Index
from pipeline.serving.messages import Citation, Fact, Query, as_post
from pipeline.systems.messages import Question

CACHED_COLLECTIONS = 128


class Evidence(NamedTuple):
    question: Question
    citable: list[Citation]  # One for each of its facts.


class EvidenceFinder:
    def __init__(
        self,
        index: Callable[[], Index],
        snippet_tokens: int,
        retriever: Retriever,
        counts: RetrieveParams,
        reranker: Reranker | None = None,
    ) -> None:
        """`index` is called only once something has to be looked up."""
        self._index, self._snippet_tokens = index, snippet_tokens
        self._retriever, self._reranker, self._counts = retriever, reranker, counts
        cached = lru_cache(CACHED_COLLECTIONS)
        self._product = cached(lambda parent: self._chunk(index().product_posts(parent)))
        self._user = cached(lambda user: self._chunk(index().user_posts(user)))

    def check(self, query: Query) -> None:
        if not clean_text(query.question):
            raise PageqaError("the question has no text besides markup")
        if not query.facts and query.asin is not None:
            self._index().parent_of(query.asin.strip())

    def find(self, query: Query) -> Evidence:
        text = clean_text(query.question)
        tokens = tokens_of(text)
        search = SearchQuery(text, tuple(query_of(tokens)))
        facts, (history, whole) = self._facts(query, search), self._history(query, search)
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
        return Evidence(
            question, [Citation(each.text, each.source, each.post_id) for each in facts]
        )

    def _facts(self, query: Query, search: SearchQuery) -> list[Snippet]:
        """Given facts keep their order if they all fit, unless there is a reranker."""
        if not query.facts and query.asin is not None:
            snippets = self._product(self._index().parent_of(query.asin.strip()))
        else:
            snippets = self._given(query.facts or [])
            if len(snippets) <= self._counts.facts and not self._reranker:
                return first_snippets(snippets, self._counts.facts)
        searches = [Search.of_all(search, snippets)]
        return next(best_facts(self._retriever, self._reranker, searches, snippets, self._counts))

    def _history(self, query: Query, search: SearchQuery) -> tuple[list[Snippet], list[Snippet]]:
        """The best of it, and all of it."""
        count = self._counts.history
        if not query.history and query.user:
            snippets = self._user(query.user.strip())
        else:
            snippets = self._given(query.history or [])
            if len(snippets) <= count:
                return first_snippets(snippets, count), snippets
        searches = [Search.of_all(search, snippets)]
        return next(best_snippets(self._retriever, searches, snippets, count)), snippets

    def _given(self, items: Sequence[Fact]) -> list[Snippet]:
        posts = map(as_post, items)
        return self._chunk(replace(post, text=clean_text(post.text)) for post in posts)

    def _chunk(self, posts: Iterable[Citation]) -> list[Snippet]:
        return [
            Snippet(text, tokens, post.source, post.id)
            for post in posts
            for text, tokens in chunk_text(post.text, self._snippet_tokens)
        ]
