"""Indexing a project's products, and learning `hybrid`'s weights on validation."""

import shutil
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from pipeline.io.files import write_json
from pipeline.search.benchmark.catalogue import read_listings
from pipeline.search.benchmark.data import Benchmark
from pipeline.search.benchmark.ragged import NONE, Ids
from pipeline.search.hybrid import indexing, storage
from pipeline.search.hybrid.ranker import Hybrid
from pipeline.search.hybrid.weights import (
    START,
    known_item_examples,
    learn_weights,
    validation_examples,
)
from pipeline.search.params import SearchParams
from pipeline.search.runs import Scorer, Scores

QUERIES_REMEMBERED = 64


class Inputs(NamedTuple):
    reviews: Path
    orders: Path
    products: Path
    drem_hgn: Path | None  # Its folder, if it was trained.


def fit_hybrid(benchmark: Benchmark, inputs: Inputs, params: SearchParams, folder: Path) -> Hybrid:
    """What it returns knows only the training data, and so can be scored."""
    listings = read_listings(inputs.products)
    products = indexing.listed_products(benchmark, listings)
    reviews = indexing.Reviews(benchmark, inputs.reviews, inputs.orders)
    training, whole = folder / storage.TRAINING.words, folder / storage.WHOLE.words
    texts = chain(indexing.listing_texts(products, listings), reviews.training())
    indexing.write_index(training, texts, len(products))
    shutil.copyfile(training, whole)
    indexing.write_index(whole, reviews.others(), len(products))
    write_json(folder / storage.PRODUCTS, products)
    indexing.write_names(folder / storage.NAMES, products, listings)

    hybrid = storage.open_hybrid(folder, benchmark, inputs.drem_hgn, "cpu", storage.TRAINING)
    hybrid.weights = START  # They choose each example's candidates.
    examples = chain(
        validation_examples(hybrid, benchmark),
        known_item_examples(hybrid, params.hybrid.known_items, params.train.seed),
    )
    hybrid.weights = learn_weights(examples, params.hybrid.pull)
    spec = storage.trained_on(benchmark, inputs.drem_hgn) | {"weights": hybrid.weights}
    write_json(folder / storage.SPEC, spec)
    return hybrid


def topic_scorer(hybrid: Hybrid, benchmark: Benchmark) -> Scorer:
    """It ranks only the benchmark's items, as the other systems do."""
    queries, items = benchmark.names["query"], benchmark.count("item")
    ask = lru_cache(QUERIES_REMEMBERED)(lambda query: hybrid.request(queries[query], NONE))

    def score(users: Ids, asked: Ids) -> Scores:
        requests = (
            ask(query)._replace(purchases=benchmark.bought[user])
            for user, query in zip(users.tolist(), asked.tolist(), strict=True)
        )
        return np.stack([hybrid.scores(request)[:items] for request in requests])

    return score
