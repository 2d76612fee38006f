"""Query likelihood and BM25. An item's document is its description and its training reviews."""

from functools import partial
from itertools import product

import numpy as np
from scipy import sparse

from pipeline.search.benchmark.data import Benchmark
from pipeline.search.benchmark.ragged import Ragged
from pipeline.search.params import LexicalParams, SearchParams
from pipeline.search.rankers.base import Ranker, Setting, best_of
from pipeline.search.runs import Evaluator, Scores


class Field:
    """One kind of text. Each method scores all items for a query, less the words that none has."""

    def __init__(self, counts: sparse.sparray, queries: Ragged) -> None:
        self._counts, self._queries = counts.tocsc(), queries
        self._totals = counts.sum(0)
        self.lengths = counts.sum(1)[:, None].astype(float)
        self._distinct = (counts > 0).sum(1)[:, None]

    def terms(self, query: int) -> tuple[Scores, Scores, Scores]:
        """tf as [items, words], then each word's idf and its share of the collection."""
        words = self._queries[query][self._totals[self._queries[query]] > 0]
        tf = self._counts[:, words].toarray().astype(float)
        df = (tf > 0).sum(0)
        return tf, np.log1p((len(tf) - df + 0.5) / (df + 0.5)), tf.sum(0) / self.lengths.sum()

    def bm25(self, query: int, k: float, b: float) -> Scores:
        tf, idf, _ = self.terms(query)
        damping = k * (1 - b + b * self.lengths / (self.lengths.mean() or 1))
        return (idf * tf * (k + 1) / np.where(tf > 0, tf + damping, 1)).sum(1)

    def dirichlet(self, query: int, mu: float) -> Scores:
        tf, _, background = self.terms(query)
        return np.log((tf + mu * background) / (self.lengths + mu)).sum(1)

    def jelinek_mercer(self, query: int, share: float) -> Scores:
        tf, _, background = self.terms(query)
        return np.log((1 - share) * tf / self.lengths.clip(1) + share * background).sum(1)

    def absolute_discount(self, query: int, discount: float) -> Scores:
        tf, _, background = self.terms(query)
        freed = np.where(self.lengths > 0, discount * self._distinct, 1)
        return np.log(((tf - discount).clip(0) + freed * background) / self.lengths.clip(1)).sum(1)


def word_counts(benchmark: Benchmark) -> dict[str, sparse.sparray]:
    """[items, words], for titles, descriptions and reviews."""
    counts = {}
    for name in ("title", "description", "review"):
        rows = benchmark.words[name]
        parts = np.ones(len(rows.values), np.int32), rows.values.copy(), rows.starts.copy()
        counts[name] = sparse.csr_array(parts, shape=(len(rows), benchmark.count("word")))
        counts[name].sum_duplicates()
    items = benchmark.purchases["train"][:, 1]
    reviewed = sparse.eye_array(benchmark.count("item"), dtype=np.int32, format="csr")[items]
    return counts | {"review": reviewed.T @ counts["review"]}


def documents(benchmark: Benchmark) -> Field:
    counts = word_counts(benchmark)
    return Field(counts["description"] + counts["review"], benchmark.words["query"])


def tune_ql(field: Field, params: LexicalParams, valid: Evaluator) -> tuple[Setting, Ranker]:
    return best_of((({"mu": mu}, partial(field.dirichlet, mu=mu)) for mu in params.mu), valid)


def tune_bm25(field: Field, params: LexicalParams, valid: Evaluator) -> tuple[Setting, Ranker]:
    grid = product(params.k, params.b)
    return best_of((({"k": k, "b": b}, partial(field.bm25, k=k, b=b)) for k, b in grid), valid)


def fit_ql(benchmark: Benchmark, params: SearchParams, valid: Evaluator) -> tuple[Setting, Ranker]:
    return tune_ql(documents(benchmark), params.lexical, valid)


def fit_bm25(
    benchmark: Benchmark, params: SearchParams, valid: Evaluator
) -> tuple[Setting, Ranker]:
    return tune_bm25(documents(benchmark), params.lexical, valid)
