"""Files of collections (one per product, one per user) that can be read a shard at a time.

Each row group holds one shard, and a collection lies in one shard. Chunking and retrieval can thus
run in parallel, and in little memory.
"""

import zlib
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from pipeline.dataset.visibility import MARKS
from pipeline.facts import Fact

# An `owner` is one of these, then the product's or user's id.
PRODUCT, USER = "product:", "user:"
FACT = dict.fromkeys(Fact._fields, pa.string()) | {"rating": pa.float64()}
# Of whole posts, whose `tokens` are empty, and of their snippets.
POSTS = pa.schema({"shard": pa.int32(), "owner": pa.string(), **MARKS, **FACT})
BUFFER_BYTES = 64 * 2**20


def shard_of(owner: str, shards: int) -> int:
    return zlib.crc32(owner.encode()) % shards


def open_sharded(path: Path) -> pq.ParquetWriter:
    repeated = ["owner", "source"]
    return pq.ParquetWriter(path, POSTS, write_statistics=["shard"], use_dictionary=repeated)


def write_sharded(tables: Iterable[pa.Table], path: Path) -> None:
    buffer: list[pa.Table] = []
    with open_sharded(path) as writer:
        for table in tables:
            buffer.append(table)
            if sum(table.nbytes for table in buffer) > BUFFER_BYTES:
                _flush(writer, buffer)
        _flush(writer, buffer)


def row_groups_by_shard(path: Path) -> list[list[int]]:
    metadata, groups = pq.read_metadata(path), defaultdict(list)
    for group in range(metadata.num_row_groups):
        groups[metadata.row_group(group).column(0).statistics.min].append(group)
    return list(groups.values())


def _flush(writer: pq.ParquetWriter, buffer: list[pa.Table]) -> None:
    if buffer:
        table = pa.concat_tables(buffer)
        buffer.clear()
        for shard in sorted(table["shard"].unique().to_pylist()):
            writer.write_table(table.filter(pc.equal(table["shard"], shard)))
