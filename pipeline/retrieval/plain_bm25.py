"""BM25 by the rank_bm25 library, one search at a time. `bm25.py` is held to its scores."""

from collections.abc import Iterator, Sequence

import numpy as np
from rank_bm25 import BM25Plus

from pipeline.retrieval.base import Retriever, Scores, SearchQuery, Snippet
from pipeline.retrieval.terms import TermParams, terms_in


class PlainBm25(Retriever):
    Params = TermParams

    def score(self, query: SearchQuery, snippets: Sequence[Snippet]) -> Scores:
        if not any(snippet.length for snippet in snippets):  # It would divide by their length.
            return np.zeros(len(snippets))
        stemmer = self.params.retrieve.stemmer
        index = BM25Plus([_Document(snippet, stemmer) for snippet in snippets])
        return index.get_scores(terms_in(" ".join(query.terms), stemmer))


class _Document:
    """Its length is in tokens, of which one may give several terms."""

    def __init__(self, snippet: Snippet, stemmer: str | None) -> None:
        self._snippet, self._stemmer = snippet, stemmer

    def __len__(self) -> int:
        return self._snippet.length

    def __iter__(self) -> Iterator[str]:
        return iter(terms_in(self._snippet.tokens, self._stemmer))
