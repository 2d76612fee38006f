"""Changing the word index. Counts only add up, so a text is taken out by adding its opposite."""

import json
import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import count, pairwise
from operator import itemgetter
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from pipeline.search.text.terms import (
    FREE,
    LENGTH,
    NO,
    POSTING,
    POSTING_BYTES,
    WITHOUT,
    Field,
    indexed_terms,
    lacked_words,
    term_stem,
    typed_text,
)

# Words are counted in batches. The counts wait too, as a write copies every list that it adds to.
LETTERS_AT_ONCE, COUNTS_IN_MEMORY, TERMS_AT_ONCE = 32_000_000, 30_000_000, 500
_MAY_DENY = re.compile(f" (?:{WITHOUT}|{NO}|{FREE}) ")


class Text(NamedTuple):
    product: int
    field: Field
    text: str
    sign: int = 1  # −1 takes it out.


def write_words(database: sqlite3.Connection, texts: Iterable[Text], products: int) -> None:
    """`products` is more than any product's number."""
    waiting: dict[Field, _Counter] = defaultdict(lambda: _Counter(products))
    for product, field, text, sign in texts:
        words = typed_text(text)
        waiting[field].add(product, words, sign)
        if field in (Field.TITLE, Field.DESCRIPTION) and _MAY_DENY.search(f" {words} "):
            waiting[Field.LACKS].add(product, " ".join(lacked_words(text)), sign)
        if waiting[field].held > COUNTS_IN_MEMORY:
            _write(database, field, waiting.pop(field))
    while waiting:
        _write(database, *waiting.popitem())


class _Counter:
    """How often each product gains or loses each word, in one field."""

    def __init__(self, products: int) -> None:
        self._word_ids: dict[str, int] = defaultdict(count().__next__)
        self._counts, self.held = sparse.csr_array((0, products), dtype=np.int32), 0
        self._texts: list[tuple[int, str, int]] = []
        self._letters = 0
        self._thread = ThreadPoolExecutor(1)  # It counts one batch while the next is gathered.
        self._counting: Future[None] | None = None

    def add(self, product: int, words: str, sign: int) -> None:
        self._texts.append((product, words.strip(), sign))
        self._letters += len(words)
        if self._letters > LETTERS_AT_ONCE:
            self._start_counting()

    def _start_counting(self) -> Future[None]:
        if self._counting:
            self._counting.result()
        self._counting = self._thread.submit(self._count, self._texts)
        self._texts, self._letters = [], 0
        return self._counting

    def _count(self, batch: list[tuple[int, str, int]]) -> None:
        """Arrow splits and numbers the words, as Python would make an object of each."""
        # In the products' order, so that SciPy has nothing to sort.
        worded = sorted(filter(itemgetter(1), batch), key=itemgetter(0))
        if not worded:
            return
        products, texts, signs = zip(*worded, strict=True)
        split = pc.ascii_split_whitespace(pa.array(texts, pa.string()))
        words, lengths = split.flatten().dictionary_encode(), split.value_lengths().to_numpy()
        ids = np.array([self._word_ids[word] for word in words.dictionary.to_pylist()], np.int32)
        places = ids[words.indices.to_numpy()], np.array(products, np.int32).repeat(lengths)
        changes = np.array(signs, np.int32).repeat(lengths)
        self._counts.resize(len(self._word_ids), self._counts.shape[1])
        self._counts += sparse.csr_array((changes, places), self._counts.shape)
        self.held = self._counts.nnz

    def changes(self, field: Field) -> Iterator[tuple[list[str], sparse.csr_array]]:
        """A few at a time: the terms whose counts change, and by how much as [terms, products]."""
        self._start_counting().result()
        self._thread.shutdown()
        term_ids: dict[str, int] = defaultdict(count().__next__)
        pairs = [
            (term_ids[term], word_id)
            for word, word_id in self._word_ids.items()
            for term in [LENGTH, *indexed_terms(word, field)]
        ]
        words_of_terms = sparse.csr_array(
            (np.ones(len(pairs), np.int32), np.array(pairs, np.int32).reshape(-1, 2).T),
            shape=(len(term_ids), len(self._word_ids)),
        )
        terms = list(term_ids)
        for start in range(0, len(terms), TERMS_AT_ONCE):
            counts = words_of_terms[start : start + TERMS_AT_ONCE] @ self._counts
            changed = np.flatnonzero(np.diff(counts.indptr))
            yield [terms[start + row] for row in changed], counts[changed]


def _write(database: sqlite3.Connection, field: Field, counter: _Counter) -> None:
    for terms, changes in counter.changes(field):
        _merge(database, field, terms, changes)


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

    name, packed = field.value, after.tobytes()
    ends = (total.indptr.astype(int) * POSTING_BYTES).tolist()
    added, changed, gone = [], [], []
    for term, (start, end) in zip(terms, pairwise(ends), strict=True):
        if start == end:  # So a removed text leaves none of its words behind.
            gone.append((name, term))
        elif term in stored:
            changed.append((packed[start:end], name, term))
        else:
            added.append((name, term, term_stem(term), packed[start:end]))
    database.executemany("DELETE FROM words WHERE field = ? AND term = ?", gone)
    database.executemany("UPDATE words SET postings = ? WHERE field = ? AND term = ?", changed)
    database.executemany("INSERT INTO words VALUES (?, ?, ?, ?)", added)
