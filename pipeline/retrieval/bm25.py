"""BM25+ (Lv and Zhai, 2011). Okapi's idf is zero or negative in the tiny collections seen here."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from pipeline.retrieval.base import Retriever, SearchQuery, Snippet

K1, B, DELTA = 1.5, 0.75, 1


class Bm25(Retriever):
    def score(self, query: SearchQuery, snippets: Sequence[Snippet]) -> NDArray[np.float64]:
        counts = [snippet.counts for snippet in snippets]
        lengths = np.array([snippet.length for snippet in snippets])
        damping = K1 * (1 - B + B * lengths / lengths.mean())
        scores = np.zeros(len(snippets))
        for term in query.terms:
            frequencies = [in_snippet.get(term, 0) for in_snippet in counts]
            holders = len(snippets) - frequencies.count(0)
            if holders:
                idf, tf = math.log((len(snippets) + 1) / holders), np.array(frequencies)
                scores += idf * (DELTA + tf * (K1 + 1) / (damping + tf))
        return scores
