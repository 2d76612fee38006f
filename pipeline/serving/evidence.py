"""One question's facts and history, by the pipeline's own cleaning, chunking and ranking."""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from pipeline.config import RetrieveParams
from pipeline.corpus.cleaning import clean_text
from pipeline.dataset.bm25 import Ranker
from pipeline.dataset.chunking import chunk_text, query_of
from pipeline.dataset.retrieval import first_distinct
from pipeline.dataset.tokens import pieces_of, token_line
from pipeline.errors import PageqaError
from pipeline.serving.index import Index
from pipeline.serving.messages import Query

CACHED_COLLECTIONS = 128
Snippets = list[tuple[str, str]]  # Each one's text and token line.


class Evidence(NamedTuple):
    question: str
    question_tokens: str
    facts: dict[str, str]  # Texts by token line, best first.
    history: dict[str, str]


class Retriever:
    def __init__(self, index: Callable[[], Index], snippet_tokens: int, counts: RetrieveParams):
        """`index` is called only once something has to be looked up."""
        self._index, self._limit, self._counts = index, snippet_tokens, counts
        cached = lru_cache(CACHED_COLLECTIONS)
        self._product = cached(lambda parent: self._chunk(index().product_posts(parent)))
        self._user = cached(lambda user: self._chunk(index().user_posts(user)))

    def check(self, query: Query) -> None:
        if not isinstance(query, Query):
            raise PageqaError(f"{query!r:.60} is not a Query")
        if not clean_text(query.question):
            raise PageqaError("the question has no text besides markup")
        if not query.facts and query.asin is not None:
            self._index().parent_of(query.asin.strip())

    def __call__(self, query: Query) -> Evidence:
        question = clean_text(query.question)
        tokens = token_line(pieces_of(question))
        terms, counts = query_of(tokens), self._counts
        if not query.facts and query.asin is not None:
            parent = self._index().parent_of(query.asin.strip())
            facts = _best(self._product(parent), terms, counts.facts)
        else:
            facts = self._given(query.facts or [], terms, counts.facts)
        if not query.history and query.user:
            history = _best(self._user(query.user.strip()), terms, counts.history)
        else:
            history = self._given(query.history or [], terms, counts.history)
        return Evidence(question, tokens, facts, history)

    def _given(self, texts: Sequence[str], terms: list[str], count: int) -> dict[str, str]:
        """If they all fit, they keep their order."""
        snippets = self._chunk(map(clean_text, texts))
        return _best(snippets, terms if len(snippets) > count else [], count)

    def _chunk(self, posts: Iterable[str]) -> Snippets:
        return [snippet for post in posts for snippet in chunk_text(post, self._limit)]


def _best(snippets: Snippets, terms: list[str], count: int) -> dict[str, str]:
    ranker = Ranker([tokens.split() for _, tokens in snippets], set(terms))
    return first_distinct((snippets[place] for place in ranker.rank(terms)), count)
