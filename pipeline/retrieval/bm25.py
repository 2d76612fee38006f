"""BM25+ (Lv and Zhai, 2011). Okapi's idf is zero or negative in the tiny collections seen here.

Many questions are scored in one sparse product. Each has the statistics of only the snippets that
it may see, so a hidden post cannot even sway the order.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy import sparse

from pipeline.retrieval.base import Retriever, Scores, Search, SearchQuery, Snippet
from pipeline.retrieval.terms import TermParams, terms_in, terms_of, with_pairs

K1, B, DELTA = 1.5, 0.75, 1
BLOCK_SCORES = 250_000  # Searches times snippets, in one product.
Ids = NDArray[np.int64]


class Bm25(Retriever):
    Params = TermParams
    _kept: "Index | None" = None

    def prepared_for(self, snippets: Sequence[Snippet]) -> "Bm25":
        prepared = copy(self)
        prepared._kept = Index(snippets, self.params.retrieve.stemmer)
        return prepared

    def score(self, query: SearchQuery, snippets: Sequence[Snippet]) -> Scores:
        return next(self.score_many([Search.of_all(query, snippets)], snippets))

    def score_many(
        self, searches: Iterable[Search], snippets: Sequence[Snippet]
    ) -> Iterator[Scores]:
        index = self._kept or Index(snippets, self.params.retrieve.stemmer)
        block: list[Search] = []
        size = 0
        for search in searches:
            block.append(search)
            size += len(search.visible)
            if size >= BLOCK_SCORES:
                yield from _scores(index, block)
                block, size = [], 0
        if block:
            yield from _scores(index, block)


class Index:
    """Each term's postings: the snippets that hold it, in order, and how often."""

    def __init__(self, snippets: Sequence[Snippet], stemmer: str | None) -> None:
        self._stemmer, self._size = stemmer, len(snippets)
        self.lengths = np.array([snippet.length for snippet in snippets])
        lines = pa.array([with_pairs(snippet.tokens) for snippet in snippets], pa.large_string())
        split = pc.split_pattern(lines, " ")
        tokens = split.flatten().dictionary_encode()
        in_snippets = _counts(tokens.indices.to_numpy(), split.offsets.to_numpy())

        self._ids: dict[str, int] = {}
        self.tokens = dict.fromkeys(tokens.dictionary.to_pylist())
        terms = [terms_of(token, stemmer) for token in self.tokens]
        ids = [self._ids.setdefault(term, len(self._ids)) for term in chain.from_iterable(terms)]
        in_tokens = _counts(np.array(ids, int), np.cumsum([0, *map(len, terms)]))
        postings = (in_snippets @ in_tokens).tocsc()  # [snippets, terms]
        self.places, self.frequencies = postings.indices, postings.data
        term_of_posting = np.repeat(np.arange(postings.shape[1]), np.diff(postings.indptr))
        self._keys = term_of_posting * self._size + self.places  # Ascending.

    def known_terms(self, query: SearchQuery) -> list[int]:
        terms = terms_in(" ".join(query.terms), self._stemmer)
        return [self._ids[term] for term in terms if term in self._ids]

    def weighted_counts(self, weights: Mapping[str, float]) -> Scores:
        """For each snippet, the sum over these terms of their weight times their count."""
        known = [term for term in weights if term in self._ids]
        ids = np.array([self._ids[term] for term in known], int)
        rows, postings = self.postings(ids, np.zeros_like(ids), np.full_like(ids, self._size))
        values = np.array([weights[term] for term in known])[rows] * self.frequencies[postings]
        return np.bincount(self.places[postings], values, self._size).astype(float)

    def postings(self, terms: Ids, starts: Ids, stops: Ids) -> tuple[Ids, Ids]:
        """Of each term, between two places: which term each posting is of, and where it lies."""
        first = self._keys.searchsorted(terms * self._size + starts)
        counts = self._keys.searchsorted(terms * self._size + stops) - first
        rows = np.repeat(np.arange(len(terms)), counts)
        return rows, np.arange(len(rows)) + np.repeat(first - counts.cumsum() + counts, counts)


def _scores(index: Index, searches: list[Search]) -> Iterator[Scores]:
    """A row below is one term of one search."""
    terms = [index.known_terms(search.query) for search in searches]
    search_of = np.repeat(np.arange(len(searches)), list(map(len, terms)))
    starts = np.array([search.span.start for search in searches])
    widths = np.array([len(search.visible) for search in searches])
    offsets = widths.cumsum() - widths
    visible = np.concatenate([search.visible for search in searches])
    lengths = np.concatenate([index.lengths[search.span] for search in searches])
    sizes = np.add.reduceat(visible, offsets, dtype=int)
    mean_lengths = np.add.reduceat(lengths * visible, offsets) / np.maximum(sizes, 1)

    row_terms = np.fromiter(chain.from_iterable(terms), int)
    rows, postings = index.postings(row_terms, starts[search_of], (starts + widths)[search_of])
    cells = index.places[postings] + (offsets - starts)[search_of][rows]
    seen = visible[cells]
    rows, cells, tf = rows[seen], cells[seen], index.frequencies[postings[seen]]

    holders = np.bincount(rows, minlength=len(row_terms))
    idf = np.log((sizes[search_of] + 1) / np.maximum(holders, 1)) * (holders > 0)
    damping = K1 * (1 - B + B * lengths[cells] / mean_lengths[search_of][rows])
    saturated = sparse.csr_array(
        (tf * (K1 + 1) / (damping + tf), cells, np.append(0, holders.cumsum())),
        shape=(len(row_terms), len(visible)),
    )
    scores = idf @ saturated  # Each search has its own range of columns.
    floors = DELTA * np.bincount(search_of, idf, len(searches))
    for search, offset, floor in zip(searches, offsets.tolist(), floors.tolist(), strict=True):
        yield scores[offset : offset + len(search.visible)][search.visible] + floor


def _counts(columns: Ids, row_starts: Ids) -> sparse.csr_array:
    shape = len(row_starts) - 1, columns.max(initial=0) + 1
    return sparse.csr_array((np.ones(len(columns), np.int32), columns, row_starts), shape=shape)
