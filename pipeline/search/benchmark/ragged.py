"""Lists of ids of unequal length, in two arrays. Everywhere in search, NONE is a missing id."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

Ids = NDArray[np.signedinteger[Any]]
NONE = -1


@dataclass(frozen=True)
class Ragged:
    values: Ids
    lengths: Ids

    @classmethod
    def of(cls, rows: Iterable[Sequence[int]]) -> "Ragged":
        listed = list(rows)
        return cls(
            np.fromiter(chain.from_iterable(listed), np.int32), np.fromiter(map(len, listed), int)
        )

    @classmethod
    def grouped(cls, rows: Ids, values: Ids, count: int) -> "Ragged":
        """Each value goes in its row, in the order given."""
        return cls(values[np.argsort(rows, kind="stable")], np.bincount(rows, minlength=count))

    @cached_property
    def starts(self) -> Ids:
        return np.concatenate([[0], self.lengths.cumsum()])

    def __len__(self) -> int:
        return len(self.lengths)

    def __getitem__(self, row: int) -> Ids:
        if row == NONE:
            return self.values[:0]
        return self.values[self.starts[row] : self.starts[row + 1]]

    def take(self, rows: Ids, most: int | None = None) -> tuple[Ids, Ids, Ids]:
        """Flatten these rows, each cut to `most` values.

        Returns, for each value, its row's index in `rows`, its place in that row, and the value.
        """
        lengths = np.where(rows == NONE, 0, self.lengths[rows]).clip(0, most)
        owners = np.arange(len(rows)).repeat(lengths)
        places = np.arange(len(owners)) - (lengths.cumsum() - lengths).repeat(lengths)
        return owners, places, self.values[self.starts[rows].repeat(lengths) + places]

    def select(self, rows: Ids) -> "Ragged":
        owners, _, values = self.take(rows)
        return Ragged(values, np.bincount(owners, minlength=len(rows)))

    def where(self, wanted: NDArray[np.bool_]) -> "Ragged":
        return self.select(np.flatnonzero(wanted))

    def padded(self, rows: Ids, width: int) -> Ids:
        owners, places, values = self.take(rows, width)
        grid = np.full((len(rows), width), NONE, np.int32)
        grid[owners, places] = values
        return grid

    def at(self, rows: Ids, places: Ids) -> Ids:
        """The value at each row and place, or NONE for a place outside its row."""
        inside = (places >= 0) & (places < self.lengths[rows])
        found = np.full(inside.shape, NONE)
        found[inside] = self.values[(self.starts[rows] + places)[inside]]
        return found

    def draw(self, rows: Ids, rng: np.random.Generator) -> Ids:
        """A random value from each row, or NONE from an empty one."""
        return self.at(rows, rng.integers(self.lengths[rows].clip(1)))

    def renumbered(self, new_ids: Ids) -> "Ragged":
        """Map each value to its new id, and drop those whose new id is NONE."""
        values = new_ids[self.values]
        lost_before = np.flatnonzero(values == NONE).searchsorted(self.starts)
        return Ragged(values[values != NONE], self.lengths - np.diff(lost_before))
