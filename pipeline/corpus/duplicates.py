"""Finding duplicates among tens of millions of rows."""

from collections.abc import Iterable
from hashlib import blake2b

import numpy as np
from numpy.typing import NDArray


def keys_of(texts: Iterable[str]) -> NDArray[np.uint64]:
    joined = b"".join([blake2b(text.encode(), digest_size=8).digest() for text in texts])
    return np.frombuffer(joined, np.uint64)


class SeenKeys:
    """A set of 64-bit keys in 8 bytes each, where a Python set would take about 70."""

    def __init__(self) -> None:
        self._runs: list[NDArray[np.uint64]] = []  # Sorted; each over twice as long as the next.

    def add(self, keys: NDArray[np.uint64]) -> NDArray[np.bool_]:
        """Add the keys, and mark the first occurrence of each that is new."""
        fresh, first = np.unique(keys, return_index=True)
        for run in self._runs:
            new = run.take(run.searchsorted(fresh), mode="clip") != fresh
            fresh, first = fresh[new], first[new]
        while self._runs and len(self._runs[-1]) <= 2 * len(fresh):
            fresh = np.concatenate([self._runs.pop(), fresh])
            fresh.sort()
        if len(fresh):
            self._runs.append(fresh)
        is_new = np.zeros(len(keys), bool)
        is_new[first] = True
        return is_new
