"""LambdaMART, which reranks BM25's best. The paper's features are unpublished: these are ours."""

from functools import partial
from importlib import import_module
from typing import Any

import numpy as np

from pipeline.errors import PageqaError
from pipeline.search.benchmark.data import Benchmark
from pipeline.search.benchmark.ragged import Ids
from pipeline.search.params import SearchParams
from pipeline.search.rankers.base import Ranker, Setting, best_of
from pipeline.search.rankers.lexical import Field, documents, tune_bm25, tune_ql, word_counts
from pipeline.search.runs import Evaluator, Scores, best_items

COLLECTION_SHARE, DISCOUNT = 0.1, 0.7  # The usual values for short queries.
NOTHING = np.array([], int)
# The same trees whatever the number of cores.
REPEATABLE = {"deterministic": True, "force_row_wise": True, "verbosity": -1}


class Reranker:
    def __init__(self, benchmark: Benchmark, params: SearchParams, valid: Evaluator) -> None:
        self._benchmark, whole = benchmark, documents(benchmark)
        self._bm25, self._first_pass = tune_bm25(whole, params.lexical, valid)
        self._mu = tune_ql(whole, params.lexical, valid)[0]["mu"]
        counts = list(word_counts(benchmark).values())
        self._fields = [Field(each, benchmark.words["query"]) for each in [*counts, sum(counts)]]

    def features(self, query: int) -> Scores:
        """[items, 37]: sales, and nine for each of title, description, reviews and all three."""
        columns: list[Any] = [self._benchmark.sales]
        for field in self._fields:
            tf, idf, _ = field.terms(query)
            coverage = (tf > 0).sum(1) / max(1, len(self._benchmark.words["query"][query]))
            columns += [field.lengths[:, 0], coverage, tf.sum(1), (tf > 0) @ idf, tf @ idf]
            columns += [
                field.bm25(query, self._bm25["k"], self._bm25["b"]),
                field.dirichlet(query, self._mu),
                field.jelinek_mercer(query, COLLECTION_SHARE),
                field.absolute_discount(query, DISCOUNT),
            ]
        return np.stack(columns, 1)

    def examples(self, most: int, seed: int) -> tuple[Scores, Ids, list[int]]:
        """Features, labels and list sizes. A topic's list is BM25's best, as at test time.

        A purchase that BM25 missed is not added, or the trees would learn to favour low scores.
        """
        topics = self._benchmark.topics("train")
        drawn = np.random.default_rng(seed).permutation(len(topics.users))[:most]
        rows, labels = [], []
        for query in np.unique(topics.queries[drawn]):
            features, best = self.features(query), best_items(self._first_pass(query), NOTHING)
            for topic in drawn[topics.queries[drawn] == query]:
                is_bought = np.isin(best, topics.relevant[topic])
                if is_bought.any():
                    rows.append(features[best])
                    labels.append(is_bought)
        if not rows:
            raise PageqaError(
                "lambdamart has nothing to learn from, as BM25 finds no training purchase. Raise "
                "search.lambdamart.topics, or take it out of search.systems."
            )
        return np.concatenate(rows), np.concatenate(labels).astype(int), list(map(len, rows))

    def rank(self, trees: Any, query: int) -> Scores:
        scores = self._first_pass(query)
        best = best_items(scores, NOTHING)
        predicted = trees.predict(self.features(query)[best], num_threads=1)
        scores[best] = scores.max() + 1 + predicted - predicted.min()  # The rest follow in order.
        return scores


def fit_lambdamart(
    benchmark: Benchmark, params: SearchParams, valid: Evaluator
) -> tuple[Setting, Ranker]:
    lightgbm = load_lightgbm("lambdamart, in search.systems,")
    reranker, boosting = Reranker(benchmark, params, valid), params.lambdamart
    features, labels, sizes = reranker.examples(boosting.topics, params.train.seed)
    examples = lightgbm.Dataset(features, labels, group=sizes, params=REPEATABLE)
    fixed = REPEATABLE | {"objective": "lambdarank", "num_leaves": boosting.leaves}
    candidates = []
    for rate in boosting.learning_rates:
        trees = lightgbm.train(fixed | {"learning_rate": rate}, examples, boosting.trees)
        candidates.append(({"learning_rate": rate}, partial(reranker.rank, trees)))
    return best_of(candidates, valid)


def load_lightgbm(needed_by: str) -> Any:
    try:
        return import_module("lightgbm")
    except (ImportError, OSError) as error:
        raise PageqaError(
            f"{needed_by} needs LightGBM: {error}. Run `pip install lightgbm`, which is the "
            "`search` extra. That needs OpenMP: libgomp1 from apt, or libomp from brew."
        ) from error
