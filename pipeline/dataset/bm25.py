"""Ranking one collection of snippets."""

from collections.abc import Sequence

import numpy as np
from rank_bm25 import BM25Plus


class Ranker:
    """BM25+, as BM25Okapi's idf is zero or negative in the tiny collections common here."""

    def __init__(self, snippets: Sequence[Sequence[str]], terms: set[str]) -> None:
        """`terms` holds every word that will be searched for. Only those are indexed."""
        self._usable = [place for place, tokens in enumerate(snippets) if tokens]
        usable = [snippets[place] for place in self._usable]
        matches = [list(filter(terms.__contains__, tokens)) for tokens in usable]
        self._index = None
        if len(usable) > 1 and any(matches):
            self._index = BM25Plus(matches)
            self._index.doc_len = np.array([len(tokens) for tokens in usable])
            self._index.avgdl = self._index.doc_len.mean()

    def rank(self, query: Sequence[str]) -> list[int]:
        """The places of all non-empty snippets, best first. Ties go to the earlier one."""
        if self._index is None:
            return self._usable
        scores = self._index.get_scores([term for term in query if term in self._index.idf])
        return [self._usable[place] for place in np.argsort(-scores, kind="stable").tolist()]
