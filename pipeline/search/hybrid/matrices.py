"""Lists of ids or names as sparse matrices, with a 1 where a row has one."""

from collections.abc import Iterable

import numpy as np
from scipy import sparse

from pipeline.search.benchmark.ragged import Ragged
from pipeline.search.runs import Scores


def marks(rows: Ragged, least_width: int) -> sparse.csr_array:
    width = max(least_width, rows.values.max(initial=-1) + 1)
    parts = np.ones(len(rows.values), np.float32), rows.values.copy(), rows.starts.copy()
    matrix = sparse.csr_array(parts, shape=(len(rows), width))
    matrix.sum_duplicates()
    return matrix.sign()


def named_marks(rows: Iterable[Iterable[str]]) -> tuple[dict[str, int], sparse.csr_array]:
    """Each name's column, whatever its case, and the matrix."""
    ids: dict[str, int] = {}
    numbered = Ragged.of(
        [ids.setdefault(name.casefold(), len(ids)) for name in row] for row in rows
    )
    return ids, marks(numbered, len(ids))


def rarity(matrix: sparse.csr_array) -> Scores:
    """Each column's idf. One that every row has says nothing."""
    return np.log(max(1, matrix.shape[0]) / matrix.sum(0).clip(1), dtype=np.float32)
