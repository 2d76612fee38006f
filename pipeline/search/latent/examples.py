"""Training batches. An example is a purchase and one word of its review, or none if it has none."""

from collections.abc import Iterator

import numpy as np

from pipeline.search.benchmark.data import LINKS, RELATIONS, purchase_words
from pipeline.search.benchmark.ragged import NONE, Ids
from pipeline.search.latent.base import Batch
from pipeline.search.latent.engine import Engine, histories
from pipeline.search.params import TrainParams

NOISE_POWER = 0.75
SHUFFLED_TOGETHER = 50_000  # Purchases, whose words are in memory at once.
HISTORIES_AT_ONCE = 4096


class Sampler:
    def __init__(self, engine: Engine, params: TrainParams) -> None:
        self._engine, self._params = engine, params
        benchmark, model = engine.benchmark, engine.model
        self._users, self._items = benchmark.purchases["train"].T
        self._reviews = purchase_words(benchmark, engine.with_categories)

        word_counts = np.bincount(self._reviews.values, minlength=benchmark.count("word"))
        # word2vec's subsampling of frequent words.
        ratio = params.subsampling * word_counts.sum() / word_counts.clip(1)  # τ / f
        self._keep_chance = np.sqrt(ratio) + ratio
        frequencies = {"item": np.ones(benchmark.count("item")), "word": word_counts}
        for name in LINKS.keys() & model.relations:
            tails = benchmark.links[name].values
            frequencies[name] = np.bincount(tails, minlength=benchmark.count(RELATIONS[name]))
        self._cumulative_noise = {
            name: (frequencies[name] ** NOISE_POWER).cumsum() for name in model.relations
        }

        cuts = range(HISTORIES_AT_ONCE, len(self._users), HISTORIES_AT_ONCE)
        chunks = []
        for purchases in np.split(benchmark.purchases["train"], cuts):
            users, items = purchases.T
            chunks.append(histories(benchmark, users, model.domains, model.history_size, items))
        self._history = {
            domain: np.concatenate([chunk[domain] for chunk in chunks]) for domain in model.domains
        }

    def epoch(self, rng: np.random.Generator) -> Iterator[tuple[float, Batch]]:
        """Yields the share of the epoch that is done, and the next batch."""
        order, size = rng.permutation(len(self._users)), self._params.batch_size
        for done in range(0, len(order), SHUFFLED_TOGETHER):
            part = order[done : done + SHUFFLED_TOGETHER]
            purchases, places, queries = self._examples(part, rng)
            for start in range(0, len(purchases), size):
                rows = slice(start, start + size)
                share = (done + len(part) * start / len(purchases)) / len(order)
                yield share, self._batch(purchases[rows], places[rows], queries[rows], rng)

    def _examples(self, purchases: Ids, rng: np.random.Generator) -> tuple[Ids, Ids, Ids]:
        """For each example: its purchase, its word's place in the review, and a query.

        One query is drawn for each purchase, and all of that purchase's examples share it.
        """
        owners, places, words = self._reviews.take(purchases)
        kept = rng.random(len(words)) < self._keep_chance[words]
        wordless = np.flatnonzero(np.bincount(owners[kept], minlength=len(purchases)) == 0)
        owners = np.concatenate([owners[kept], wordless])
        places = np.concatenate([places[kept], np.full(len(wordless), NONE)])
        queries = self._engine.benchmark.queries["train"].draw(purchases, rng)
        order = rng.permutation(len(owners))
        return purchases[owners[order]], places[order], queries[owners[order]]

    def _batch(self, purchases: Ids, places: Ids, queries: Ids, rng: np.random.Generator) -> Batch:
        engine, items = self._engine, self._items[purchases]
        window = places[:, None] + np.arange(engine.model.window)
        window[places == NONE] = NONE
        ngrams = self._reviews.at(purchases[:, None], window)
        targets, negatives = {"item": items, "word": ngrams[:, 0]}, {}
        for name, cumulative in self._cumulative_noise.items():
            if name in LINKS:
                targets[name] = engine.benchmark.links[name].draw(items, rng)
            total = cumulative[-1]
            drawn = cumulative.searchsorted(rng.random(self._params.noise_samples) * total, "right")
            negatives[name] = drawn if total > 0 else np.full_like(drawn, NONE)
        history = {domain: ids[purchases] for domain, ids in self._history.items()}
        return Batch(
            engine.request(self._users[purchases], engine.benchmark.query_words(queries), history),
            {name: engine.tensor(ids) for name, ids in targets.items()},
            {name: engine.tensor(ids) for name, ids in negatives.items()},
            self._params.negatives / self._params.noise_samples,
            engine.tensor(ngrams),
        )
