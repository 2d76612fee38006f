"""Looking terms up in the word index."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pipeline.search.benchmark.ragged import NONE, Ids
from pipeline.search.text.terms import LENGTH, POSTING, Field, term_stem
from pipeline.search.text.variants import noun_forms

Values = NDArray[np.float32]
Select = Callable[..., list[Any]]  # From a query and its values to the rows.
FEW_SHARE = 0.04  # Of the products. Fewer hits are quicker to sort than to spread over them all.
_FIELDS = {field.value: field for field in Field}  # An older store has another.


class Hits(NamedTuple):
    """A value for some of the products. Most words are in few, so a full array would be wasted."""

    products: Ids  # Ascending, and each once.
    values: Values

    def has(self, products: Ids) -> NDArray[np.bool_]:
        places = self.products.searchsorted(products.astype(self.products.dtype))
        return self.products.take(places, mode="clip") == products

    def add_to(self, totals: Values, weight: float) -> None:
        np.add.at(totals, self.products, np.float32(weight) * self.values)


Counts = dict[Field, Hits]


def merged(parts: Sequence[Hits], combine: np.ufunc) -> Hits:
    """A product may come more than once, and in any order."""
    products, values = map(np.concatenate, zip(*parts, strict=True)) if parts[1:] else parts[0]
    if (products[1:] > products[:-1]).all():
        return Hits(products, values)
    size = products.max() + 1
    if len(products) < size * FEW_SHARE:
        order = np.argsort(products, kind="stable")
        products, values = products[order], values[order]
        firsts = np.flatnonzero(np.append(True, products[1:] != products[:-1]))
        return Hits(products[firsts], combine.reduceat(values, firsts))
    combined = np.zeros(size, np.float32)
    combine.at(combined, products, values)
    products = np.flatnonzero(combined > 0)
    return Hits(products, combined.take(products))


def ranges(starts: Ids, ends: Ids) -> Ids:
    """Every number from each start to before its end."""
    lengths = ends - starts
    return (ends - lengths.cumsum()).repeat(lengths) + np.arange(lengths.sum())


def in_both(one: Counts, other: Counts) -> Counts:
    """Each with the lower of its counts."""
    both = {}
    for field in filter(other.__contains__, one):
        products, here, there = np.intersect1d(
            one[field].products, other[field].products, assume_unique=True, return_indices=True
        )
        if len(products):
            lower = np.minimum(one[field].values[here], other[field].values[there])
            both[field] = Hits(products, lower)
    return both


class Entry(NamedTuple):
    """A term in all its inflections."""

    forms: frozenset[str]  # Those that the shop uses, and the term itself.
    counts: Counts  # But for the titles, which `Names` has in more detail.


class WordIndex:
    def __init__(self, select: Select, places: Ids, size: int) -> None:
        """`places` maps the index's numbers to `size` products. Variants share their parent's.

        A product that is not shown has `NONE`.
        """
        self._select, self._places, self.size = select, places.astype(np.intp), size
        self._has_gaps = bool((places[1:] == NONE).any())
        self.lengths = {field: self.nothing() for field in Field}
        for field, lengths in self._entry(LENGTH, [LENGTH], with_titles=True).counts.items():
            lengths.add_to(self.lengths[field], 1)

    def nothing(self) -> Values:
        return np.zeros(self.size, np.float32)

    def __getitem__(self, term: str) -> Entry:
        return self._entry(term, map(term_stem, noun_forms(term)), with_titles=False)

    def _entry(self, term: str, stems: Iterable[str], with_titles: bool) -> Entry:
        forms, by_field = {term}, defaultdict(list)
        query = f"""SELECT field, term, iif(field != '{Field.TITLE}' OR ?, postings, x'') FROM words
            WHERE stem IN (SELECT value FROM json_each(?))"""
        for name, form, blob in self._select(query, with_titles, json.dumps(list(stems))):
            if name not in _FIELDS:
                continue
            forms.add(form)
            postings = np.frombuffer(blob, POSTING)
            products, counts = self._places.take(postings["product"]), postings["count"]
            if self._has_gaps:
                products, counts = products[products != NONE], counts[products != NONE]
            if len(products):
                by_field[_FIELDS[name]].append(Hits(products, counts.astype(np.float32)))
        by_product = {field: merged(each, np.add) for field, each in by_field.items()}
        return Entry(frozenset(forms), by_product)
