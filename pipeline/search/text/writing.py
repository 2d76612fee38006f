"""Changing the word index. Counts only add up, so a text is taken out by adding its opposite."""

import json
import sqlite3
from array import array
from collections import defaultdict
from collections.abc import Iterable
from itertools import count
from typing import NamedTuple

import numpy as np
from scipy import sparse

from pipeline.search.text.schema import LENGTH, POSTING, POSTING_BYTES
from pipeline.search.text.terms import Field, indexed_terms, phrases_of, stem_of, words_of

WORDS_IN_MEMORY, TERMS_AT_ONCE = 10_000_000, 500


class Text(NamedTuple):
    product: int
    field: Field
    text: str
    sign: int = 1  # −1 takes it out.


def write_words(database: sqlite3.Connection, texts: Iterable[Text], products: int) -> None:
    """`products` is more than any product's number."""
    waiting: dict[Field, _Counter] = defaultdict(_Counter)
    held = 0
    for product, field, text, sign in texts:
        words = words_of(text)
        waiting[field].add(product, words, sign)
        if field is Field.TITLE:
            waiting[Field.PHRASE].add(product, phrases_of(text), sign)
        held += len(words)
        if held > WORDS_IN_MEMORY:
            _merge_all(database, waiting, products)
            held = 0
    _merge_all(database, waiting, products)


class _Counter:
    def __init__(self) -> None:
        self._word_ids: dict[str, int] = defaultdict(count().__next__)
        self._words, self._lengths, self._products, self._signs = (array("i") for _ in range(4))

    def add(self, product: int, words: list[str], sign: int) -> None:
        self._words.extend(map(self._word_ids.__getitem__, words))
        self._lengths.append(len(words))
        self._products.append(product)
        self._signs.append(sign)

    def changes(self, field: Field, products: int) -> tuple[list[str], sparse.csr_array]:
        """The terms whose counts change, and those changes as [terms, products]."""
        term_ids: dict[str, int] = defaultdict(count().__next__)
        pairs = [
            (term_ids[term], word_id)
            for word, word_id in self._word_ids.items()
            for term in [LENGTH, *indexed_terms(word, field)]
        ]
        terms_of_words = sparse.csr_array(
            (np.ones(len(pairs), np.int32), np.array(pairs, np.int32).reshape(-1, 2).T),
            shape=(len(term_ids), len(self._word_ids)),
        )
        owners, signs = (np.repeat(each, self._lengths) for each in (self._products, self._signs))
        words = sparse.csr_array(
            (signs, (np.asarray(self._words), owners)), shape=(len(self._word_ids), products)
        )
        counts = terms_of_words @ words
        counts.eliminate_zeros()
        changed, terms = np.flatnonzero(np.diff(counts.indptr)), list(term_ids)
        return [terms[row] for row in changed], counts[changed]


def _merge_all(database: sqlite3.Connection, waiting: dict[Field, _Counter], products: int) -> None:
    while waiting:
        field, counter = waiting.popitem()
        terms, changes = counter.changes(field, products)
        for start in range(0, len(terms), TERMS_AT_ONCE):
            rows = slice(start, start + TERMS_AT_ONCE)
            _merge(database, field, terms[rows], changes[rows])


def _merge(
    database: sqlite3.Connection, field: Field, terms: list[str], changes: sparse.csr_array
) -> None:
    query = """SELECT term, postings FROM words
        WHERE field = ? AND term IN (SELECT value FROM json_each(?))"""
    stored = dict(database.execute(query, [field, json.dumps(terms)]))
    blobs = [stored.get(term, b"") for term in terms]
    before = np.frombuffer(b"".join(blobs), POSTING)
    starts = np.cumsum([0, *map(len, blobs)]) // POSTING_BYTES
    changes.sort_indices()
    total = sparse.csr_array((before["count"], before["product"], starts), changes.shape) + changes
    after = np.empty(total.nnz, POSTING)
    after["product"], after["count"] = total.indices, total.data

    for term, postings in zip(terms, np.split(after, total.indptr[1:-1]), strict=True):
        if not len(postings):  # So a removed text leaves none of its words behind.
            database.execute("DELETE FROM words WHERE field = ? AND term = ?", [field, term])
        elif term in stored:
            update = "UPDATE words SET postings = ? WHERE field = ? AND term = ?"
            database.execute(update, [postings.tobytes(), field, term])
        else:
            stem = term if field is Field.PHRASE else stem_of(term)
            row = [field, term, stem, postings.tobytes()]
            database.execute("INSERT INTO words VALUES (?, ?, ?, ?)", row)
