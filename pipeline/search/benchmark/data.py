"""A benchmark in memory and on disk."""

import hashlib
import json
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from pipeline.io.files import read_json, write_json
from pipeline.search.benchmark.ragged import Ids, Ragged
from pipeline.search.benchmark.words import Vocabulary

# The kind of entity that each relation from an item leads to.
LINKS = {
    "brand": "brand",
    "category": "category",
    "also_bought": "related",
    "also_viewed": "related",
    "bought_together": "related",
}
# A user reaches items by buying them, and users and items reach words through reviews.
RELATIONS = {"item": "item", "word": "word", **LINKS}
NAMES, ARRAYS = "names.json", "arrays.npz"


class Topics(NamedTuple):
    """A topic, as in TREC, is what gets a ranking: here a user and a query."""

    users: Ids
    queries: Ids
    relevant: Ragged


@dataclass(frozen=True)
class Benchmark:
    names: dict[str, list[str]]  # For user, query, item, title, brand, category and related.
    vocabulary: Vocabulary
    # The words of each `query`, item `title` and `description`, and training purchase's `review`.
    words: dict[str, Ragged]
    links: dict[str, Ragged]  # By relation, for each item.
    purchases: dict[str, Ids]  # By split: [n, 2] of user and item.
    queries: dict[str, Ragged]  # By split, those that each purchase is relevant to.
    summary: dict[str, Any]
    digest: str = ""  # A hash of its files. A model stores it, to detect a changed benchmark.

    def count(self, kind: str) -> int:
        return len(self.vocabulary if kind == "word" else self.names[kind])

    @property
    def has_text(self) -> bool:
        return bool(len(self.words["review"].values))

    @property
    def names_as_text(self) -> bool:
        return self.summary["names_as_text"]

    @cached_property
    def bought(self) -> Ragged:
        """Each user's training items."""
        users, items = self.purchases["train"].T
        return Ragged.grouped(users, items, self.count("user"))

    @cached_property
    def owned(self) -> Ragged:
        """Each user's training and validation items."""
        users, items = np.concatenate([self.purchases["train"], self.purchases["valid"]]).T
        return Ragged.grouped(users, items, self.count("user"))

    @cached_property
    def sales(self) -> Ids:
        return np.bincount(self.purchases["train"][:, 1], minlength=self.count("item"))

    @cached_property
    def asked_words(self) -> set[int]:
        """The words of the training queries."""
        queries = np.unique(self.queries["train"].values)
        return set(self.words["query"].select(queries).values.tolist())

    def query_words(self, queries: Ids) -> Ids:
        return self.words["query"].padded(queries, self.words["query"].lengths.max())

    def topics(self, split: str) -> Topics:
        purchases = self.purchases[split]
        rows, _, queries = self.queries[split].take(np.arange(len(purchases)))
        users, items = purchases[rows].T
        pairs, topics = np.unique(np.stack([users, queries], 1), axis=0, return_inverse=True)
        return Topics(pairs[:, 0], pairs[:, 1], Ragged.grouped(topics, items, len(pairs)))

    def save(self, folder: Path) -> None:
        arrays: dict[str, Any] = {f"purchases.{key}": ids for key, ids in self.purchases.items()}
        for group in ("words", "links", "queries"):
            for key, rows in getattr(self, group).items():
                arrays |= {f"{group}.{key}": rows.values, f"lengths.{group}.{key}": rows.lengths}
        np.savez(folder / ARRAYS, **arrays)
        plain = {
            "names": self.names,
            "vocabulary": asdict(self.vocabulary),
            "summary": self.summary,
        }
        with (folder / ARRAYS).open("rb") as file:
            digest = hashlib.file_digest(file, lambda: hashlib.sha256(json.dumps(plain).encode()))
        write_json(folder / NAMES, plain | {"digest": digest.hexdigest()})

    @classmethod
    def load(cls, folder: Path) -> "Benchmark":
        fields = read_json(folder / NAMES)
        fields["vocabulary"] = Vocabulary(**fields["vocabulary"])
        with np.load(folder / ARRAYS) as arrays:
            for name in arrays:
                group, _, key = name.partition(".")
                if group != "lengths":
                    lengths = arrays.get(f"lengths.{name}")
                    value = arrays[name] if lengths is None else Ragged(arrays[name], lengths)
                    fields.setdefault(group, {})[key] = value
        return cls(**fields)


def name_words(benchmark: Benchmark, with_categories: bool) -> Ragged:
    """The distinct words of each item's title, brand and categories, less stop words."""
    names, relations = benchmark.names, ["brand", "category"] if with_categories else ["brand"]
    texts = []
    for item, title in enumerate(names["title"]):
        linked = [names[name][id] for name in relations for id in benchmark.links[name][item]]
        texts.append(" ".join([title, *linked]))
    return Ragged.of(map(benchmark.vocabulary.query, texts))


def purchase_words(benchmark: Benchmark, with_categories: bool) -> Ragged:
    """What the word losses read for a purchase: its review or, unlike in the paper, its names."""
    if not benchmark.names_as_text:
        return benchmark.words["review"]
    return name_words(benchmark, with_categories).select(benchmark.purchases["train"][:, 1])


def taught_words(benchmark: Benchmark, with_categories: bool) -> set[int]:
    """The words of the training queries and of the word losses. No model learns any other."""
    counts = np.bincount(purchase_words(benchmark, with_categories).values)
    return benchmark.asked_words | set(np.flatnonzero(counts).tolist())


def listing(benchmark: Benchmark, what: str, search: str, limit: int) -> list[dict[str, Any]]:
    """The rows that contain `search`, by most training purchases. A `limit` of 0 means all."""
    names = benchmark.names
    if what == "users":
        texts, purchases = {"user": names["user"]}, benchmark.bought.lengths
    elif what == "products":
        texts, purchases = {"asin": names["item"], "title": names["title"]}, benchmark.sales
    else:
        texts = {"query": names["query"]}
        purchases = np.bincount(benchmark.queries["train"].values)
    found = []
    for id in np.argsort(-purchases, kind="stable")[: np.count_nonzero(purchases)]:
        row = {column: values[id] for column, values in texts.items()}
        if search.casefold() in " ".join(row.values()).casefold():
            found.append(row | {"purchases": int(purchases[id])})
    return found[:limit] if limit else found
