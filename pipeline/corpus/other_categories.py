"""What known users posted in other categories. The files are streamed, and nothing else kept."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from numpy.typing import NDArray

from pipeline.corpus.ingest import SCHEMAS, KnownUsers, SeenKeys, keys_of
from pipeline.corpus.params.ingest import IngestParams
from pipeline.corpus.readers.base import Reader
from pipeline.corpus.sources import POST_KINDS, Kind
from pipeline.errors import print_warning
from pipeline.io.arrow import row_groups, rows_of


class OtherCategory(NamedTuple):
    category: str
    reader: Reader
    files: dict[Kind, list[Path]]


def gather_history(
    sources: Iterable[OtherCategory],
    own: dict[Kind, Path],
    destinations: dict[Kind, Path],
    limits: IngestParams,
) -> dict[str, Any]:
    """`own` are the category's ingested tables. Return how many rows each other one gave."""
    counts: dict[str, Any] = {}
    known, seen = None, SeenKeys()
    scratch = destinations[Kind.QA].with_name("scratch.parquet")
    with (
        pq.ParquetWriter(destinations[Kind.QA], SCHEMAS[Kind.QA]) as answers,
        pq.ParquetWriter(destinations[Kind.REVIEWS], SCHEMAS[Kind.REVIEWS]) as reviews,
    ):
        for category, reader, files in sources:
            if known is None:
                users = pq.read_table(own[Kind.QA], columns=["user_id"])["user_id"].unique()
                known = KnownUsers(**limits.model_dump(), users=users.drop_null().to_pylist())
                for table in row_groups(own[Kind.REVIEWS]):
                    seen.add(_review_keys(table.filter(pc.is_in(table["user_id"], users))))
            counts[category] = dict.fromkeys(POST_KINDS, 0)
            if not any(files.get(kind) for kind in POST_KINDS):
                print_warning(f"history.categories: no files for {category}")
            for kind in filter(files.get, POST_KINDS):
                reader.read(kind, files[kind], scratch, known)
                for table in row_groups(scratch):
                    if kind is Kind.REVIEWS:  # Amazon lists many products in several categories.
                        table = table.filter(pa.array(seen.add(_review_keys(table)), pa.bool_()))
                    (reviews if kind is Kind.REVIEWS else answers).write_table(table)
                    counts[category][kind] += len(table)
                scratch.unlink()
    return counts


def _review_keys(table: pa.Table) -> NDArray[np.uint64]:
    return keys_of(f"{user}\n{text}" for user, text in rows_of(table, "user_id", "text"))
