"""One question's facts and history, by the pipeline's own cleaning, chunking and retriever."""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache

from pipeline.corpus.cleaning import clean_text
from pipeline.dataset.chunking import chunk_text, query_of
from pipeline.dataset.tokens import pieces_of, token_line
from pipeline.errors import PageqaError
from pipeline.retrieval.base import Retriever, SearchQuery, Snippet, best_snippets
from pipeline.retrieval.params import RetrieveParams
from pipeline.serving.index import Index
from pipeline.serving.messages import Query
from pipeline.systems.messages import Question

CACHED_COLLECTIONS = 128


class EvidenceFinder:
    def __init__(
        self,
        index: Callable[[], Index],
        snippet_tokens: int,
        retriever: Retriever,
        counts: RetrieveParams,
    ) -> None:
        """`index` is called only once something has to be looked up."""
        self._index, self._snippet_tokens = index, snippet_tokens
        self._retriever, self._counts = retriever, counts
        cached = lru_cache(CACHED_COLLECTIONS)
        self._product = cached(lambda parent: self._chunk(index().product_posts(parent)))
        self._user = cached(lambda user: self._chunk(index().user_posts(user)))

    def check(self, query: Query) -> None:
        if not clean_text(query.question):
            raise PageqaError("the question has no text besides markup")
        if not query.facts and query.asin is not None:
            self._index().parent_of(query.asin.strip())

    def find(self, query: Query) -> Question:
        text = clean_text(query.question)
        tokens = token_line(pieces_of(text))
        search, counts = SearchQuery(text, tuple(query_of(tokens))), self._counts
        if not query.facts and query.asin is not None:
            snippets = self._product(self._index().parent_of(query.asin.strip()))
            facts = best_snippets(self._retriever, search, snippets, counts.facts)
        else:
            facts = self._best_given(query.facts or [], search, counts.facts)
        if not query.history and query.user:
            snippets = self._user(query.user.strip())
            history = best_snippets(self._retriever, search, snippets, counts.history)
        else:
            history = self._best_given(query.history or [], search, counts.history)
        return Question(
            text,
            facts=[snippet.text for snippet in facts],
            history=[snippet.text for snippet in history],
            tokens=tokens,
            facts_tokens=[snippet.tokens for snippet in facts],
            history_tokens=[snippet.tokens for snippet in history],
        )

    def _best_given(self, texts: Sequence[str], search: SearchQuery, count: int) -> list[Snippet]:
        """If they all fit, they keep their order."""
        snippets = self._chunk(map(clean_text, texts))
        all_fit = len(snippets) <= count
        return best_snippets(self._retriever, None if all_fit else search, snippets, count)

    def _chunk(self, posts: Iterable[str]) -> list[Snippet]:
        return [
            Snippet(text, tokens)
            for post in posts
            for text, tokens in chunk_text(post, self._snippet_tokens)
        ]
