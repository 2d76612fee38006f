"""Ranking one collection of snippets."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import chain

import numpy as np
from rank_bm25 import BM25Plus


class Ranker:
    """BM25+, as BM25Okapi's idf is zero or negative in the tiny collections common here."""

    def __init__(self, snippets: Sequence[Sequence[str]], terms: set[str]) -> None:
        """`terms` holds every word that will be searched for. Only those are indexed."""
        self._lengths = np.array([len(tokens) for tokens in snippets], int)
        self._matches = [list(filter(terms.__contains__, tokens)) for tokens in snippets]
        self._holders = Counter(chain.from_iterable(map(set, self._matches)))
        self._index = BM25Plus(self._matches) if self._holders else None

    def rank(self, query: Sequence[str], hidden: Sequence[int] = ()) -> list[int]:
        """The places of the snippets, best first, as if the hidden and empty ones did not exist.

        Ties go to the earlier one.
        """
        visible = self._lengths > 0
        visible[list(hidden)] = False
        places = visible.nonzero()[0]
        lost = Counter(chain.from_iterable(set(self._matches[place]) for place in hidden))
        holders = {term: self._holders[term] - lost[term] for term in query}
        query = [term for term in query if holders[term]]
        if self._index is None or len(places) < 2 or not query:
            return places.tolist()
        # The statistics of the visible snippets, or hidden ones would still sway the order.
        self._index.doc_len, self._index.avgdl = self._lengths, self._lengths[places].mean()
        self._index.idf = {term: math.log((len(places) + 1) / holders[term]) for term in query}
        scores = self._index.get_scores(query)[places]
        return places[np.argsort(-scores, kind="stable")].tolist()
