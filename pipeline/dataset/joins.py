"""A warning for ids that match nothing, which would otherwise silently leave no evidence."""

import sys
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq


def warn_if_unmatched(wanted: pd.Series, table: Path, column: str, name: str) -> None:
    ids = pa.array(wanted.dropna().unique().tolist(), pa.string())
    if not len(ids):
        return
    sample_id = None
    with pq.ParquetFile(table) as file:
        for batch in file.iter_batches(columns=[column]):
            known = batch[column].drop_null()
            if pc.is_in(known, ids).true_count:
                return
            if len(known):
                sample_id = known[0].as_py()
    if sample_id:
        print(
            f"warning: no {column.removeprefix('parent_')} of the {name} is one of the answers'. "
            f"The {name} have {sample_id!r:.60} and the answers {ids[0].as_py()!r:.60}.",
            file=sys.stderr,
        )
