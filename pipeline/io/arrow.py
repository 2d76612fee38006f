"""Between rows of Python values and Arrow tables."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

# With 64-bit offsets, as `take` and `sort_by` join a column's chunks, which may exceed 2 GiB.
TEXT = pa.large_string()
TEXTS = pa.list_(TEXT)


def table_from_rows(rows: Sequence[tuple[Any, ...]], schema: pa.Schema) -> pa.Table:
    columns = [list(column) for column in zip(*rows, strict=True)] or [[]] * len(schema)
    return pa.Table.from_arrays(columns, schema=schema)


def rows_of(table: Any, *columns: str) -> Iterator[tuple[Any, ...]]:
    """Some columns of an Arrow table or a DataFrame, with None for what is missing."""
    arrays = (
        table[name] if isinstance(table, pa.Table) else pa.array(table[name]) for name in columns
    )
    return zip(*(array.to_pylist() for array in arrays), strict=True)


def row_groups(path: Path, columns: list[str] | None = None) -> Iterator[pa.Table]:
    """For a Parquet file that may not fit in memory."""
    with pq.ParquetFile(path) as file:
        for group in range(file.num_row_groups):
            yield file.read_row_group(group, columns)
