"""A warning for ids that match nothing, which would otherwise just leave examples bare."""

import sys
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq


def warn_if_unmatched(wanted: pd.Series, table: Path, column: str, name: str) -> None:
    ids, theirs = pa.array(wanted.dropna().unique().tolist(), pa.string()), None
    if not len(ids):
        return
    with pq.ParquetFile(table) as file:
        for batch in file.iter_batches(columns=[column]):
            known = batch[column].drop_null()
            if pc.is_in(known, ids).true_count:
                return
            theirs = known[0].as_py() if len(known) else theirs
    if theirs:
        print(
            f"warning: no {column.removeprefix('parent_')} of the {name} is one of the answers'. "
            f"The {name} have {theirs!r:.60} and the answers {ids[0].as_py()!r:.60}.",
            file=sys.stderr,
        )
