"""An item's names as its text, for a benchmark that has no reviews. The paper has no such case."""

import numpy as np

from pipeline.search.benchmark.data import Benchmark
from pipeline.search.benchmark.ragged import Ragged


def name_words(benchmark: Benchmark, with_categories: bool) -> Ragged:
    """The distinct words of each item's title, brand and categories, less stop words."""
    names, relations = benchmark.names, ["brand", "category"] if with_categories else ["brand"]
    texts = []
    for item, title in enumerate(names["title"]):
        linked = [names[name][id] for name in relations for id in benchmark.links[name][item]]
        texts.append(" ".join([title, *linked]))
    return Ragged.of(map(benchmark.vocabulary.query, texts))


def purchase_words(benchmark: Benchmark, with_categories: bool) -> Ragged:
    """What the word losses read for each training purchase: its review, or its item's names."""
    if not benchmark.names_as_text:
        return benchmark.words["review"]
    return name_words(benchmark, with_categories).select(benchmark.purchases["train"][:, 1])


def taught_words(benchmark: Benchmark, with_categories: bool) -> set[int]:
    """The words of the training queries and of the word losses. No model learns any other."""
    counts = np.bincount(purchase_words(benchmark, with_categories).values)
    return benchmark.asked_words | set(np.flatnonzero(counts).tolist())
