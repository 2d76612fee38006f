"""Parquet's types, as the Python values that cells are read from."""

from pathlib import Path
from typing import Any
from uuid import UUID

import numpy as np
import pyarrow as pa

from pipeline.errors import PageqaError

UUID_BYTES = 16


def values_of(column: pa.Array) -> list[Any]:
    if pa.types.is_dictionary(column.type):
        column = column.dictionary_decode()
    if pa.types.is_timestamp(column.type):
        # pandas saves times in nanoseconds, which Python's own types cannot hold.
        return column.cast(pa.date32()).to_pylist()
    if pa.types.is_floating(column.type) and column.type != pa.float64():
        # As the shortest decimal, or 10.1 would be 10.100000381469727.
        return [float(str(value)) for value in column.to_numpy(zero_copy_only=False)]
    return [
        _from_bytes(value) if isinstance(value, bytes) else value for value in column.to_pylist()
    ]


def _from_bytes(value: bytes) -> bytes | UUID:
    is_text = value.decode(errors="surrogateescape").isprintable()
    return UUID(bytes=value) if len(value) == UUID_BYTES and not is_text else value


def require_exact(column: pa.Array, name: str, path: Path) -> None:
    """A float holds every whole number only up to a limit. Past it, ids were rounded together."""
    if not pa.types.is_floating(column.type):
        return
    numbers = column.drop_null().to_numpy(zero_copy_only=False)
    limit = 2 ** (np.finfo(numbers.dtype).nmant + 1)
    if (np.abs(numbers) >= limit).any():
        raise PageqaError(
            f"{path}: the column {name} is {numbers.dtype}, which loses digits of numbers from "
            f"{limit:,} up. Save it as text or as integers."
        )
