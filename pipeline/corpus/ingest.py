"""One raw file to one Parquet table, streamed through all cores, with every lost row counted."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from hashlib import blake2b
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from pipeline.corpus import records
from pipeline.corpus.lines import MalformedError, parse_published_line, read_blocks
from pipeline.corpus.params.ingest import IngestParams, TablesParams
from pipeline.corpus.sources import SINGLE_ANSWER, Kind
from pipeline.corpus.tables.rows import table_blocks, table_rows
from pipeline.corpus.users import USER_COLUMNS, warn_of_shared_ids, without_placeholders
from pipeline.errors import PageqaError, print_warning
from pipeline.io.arrow import table_from_rows
from pipeline.runtime.parallel import parallel_map

SHOWN_PROBLEMS = 5
ROW_GROUP_BYTES = 16 * 2**20
# A file is given up on early once it has this many malformed lines, and they are the majority.
HOPELESS_LINES = 1000

SCHEMAS = {
    Kind.QA: records.ANSWERS,
    Kind.REVIEWS: records.REVIEWS,
    Kind.META: records.PRODUCTS,
    Kind.ORDERS: records.ORDERS,
}
AMAZON_PARSERS = {
    Kind.QA: records.answer_rows,
    Kind.REVIEWS: records.review_rows,
    Kind.META: records.product_rows,
}
_REVIEW_TEXT = records.REVIEWS.names.index("text")
Lines = Iterable[tuple[int, Any]]  # Numbered.
ReadRows = Callable[[Any], list[records.Row]]


class KnownUsers(IngestParams):
    """Given these as its limits, any reader keeps only the rows that such a user wrote."""

    users: frozenset[str]


@dataclass
class _Parsed:
    table: pa.Table
    keys: NDArray[np.uint64] | None  # Equal for duplicate rows.
    counts: Counter[str]
    problems: list[str]


def ingest(source: Path, kind: Kind, destination: Path, params: IngestParams) -> dict[str, Any]:
    """Write the table, and return how many lines were read and why rows were dropped."""
    blocks = read_blocks(source, params.max_line_mib)
    return ingest_blocks(source, kind, destination, params, blocks, partial(_amazon_rows, kind))


def ingest_table(
    source: Path, kind: Kind, destination: Path, params: IngestParams, tables: TablesParams
) -> dict[str, Any]:
    blocks = table_blocks(source, kind, tables, params.max_line_mib)
    return ingest_blocks(
        source, kind, destination, params, blocks, partial(table_rows, kind, tables)
    )


def ingest_nothing(kind: Kind, destination: Path) -> dict[str, Any]:
    pq.write_table(table_from_rows([], SCHEMAS[kind]), destination)
    return {"lines": 0, "rows": 0, "dropped": {}}


def _amazon_rows(kind: Kind, line: bytes) -> list[records.Row]:
    return AMAZON_PARSERS[kind](parse_published_line(line))


def ingest_blocks(
    source: Path,
    kind: Kind,
    destination: Path,
    params: IngestParams,
    blocks: Iterable[Lines],
    read_rows: ReadRows,
) -> dict[str, Any]:
    counts: Counter[str] = Counter()
    problems: list[str] = []
    seen = SeenKeys()
    waiting: list[pa.Table] = []
    pa.array([])  # Arrow's first array imports pandas: once here, and not in every worker too.
    # Nothing reads statistics, and trying a dictionary on texts doubles the time to write.
    options = {"use_dictionary": ["asin", "parent_asin"], "write_statistics": False}
    with pq.ParquetWriter(destination, SCHEMAS[kind], **options) as writer:
        for parsed in parallel_map(partial(_parse_block, source, kind, read_rows, params), blocks):
            counts += parsed.counts
            problems = (problems + parsed.problems)[:SHOWN_PROBLEMS]
            hopeless = max(HOPELESS_LINES, max(0.5, params.max_malformed) * counts["lines"])
            if counts["malformed"] > hopeless:
                break
            table = parsed.table
            if parsed.keys is not None:
                table = table.filter(pa.array(seen.add(parsed.keys)))
                counts["duplicate"] += len(parsed.table) - len(table)
            counts["rows"] += len(table)
            waiting.append(table)
            if sum(table.nbytes for table in waiting) > ROW_GROUP_BYTES:
                writer.write_table(pa.concat_tables(waiting))
                waiting.clear()
        if waiting:
            writer.write_table(pa.concat_tables(waiting))

    if counts["malformed"]:
        summary = f"{source}: {counts['malformed']:,} of {counts['lines']:,} lines are malformed"
        shown = "".join(f"\n  {problem}" for problem in problems)
        if counts["malformed"] / counts["lines"] > params.max_malformed:
            raise PageqaError(
                f"{summary}, over ingest.max_malformed ({params.max_malformed}){shown}"
            )
        print_warning(f"{summary}, and were skipped{shown}")
    if counts["no_text"] and not counts["rows"] and not isinstance(params, KnownUsers):
        raise PageqaError(
            f"{source}: no review has any text under `reviewText` or `text` or, in your own "
            "table, tables.reviews.text"
        )
    if not counts["lines"]:
        print_warning(f"{source} holds no records")
    warn_of_shared_ids(destination, source, "orders" if kind is Kind.ORDERS else "posts")
    reasons = {Kind.REVIEWS: ["no_text", "duplicate"], Kind.META: ["duplicate"]}
    return {
        "lines": counts["lines"],
        "rows": counts["rows"],
        "dropped": {reason: counts[reason] for reason in ["malformed", *reasons.get(kind, [])]},
    }


def _parse_block(
    source: Path, kind: Kind, read_rows: ReadRows, params: IngestParams, block: Lines
) -> _Parsed:
    rows: list[records.Row] = []
    counts: Counter[str] = Counter()
    problems = []
    for number, line in block:
        counts["lines"] += 1
        try:
            rows += read_rows(line)
        except MalformedError as error:
            counts["malformed"] += 1
            problems.append(f"{source}:{number}: {error}")
        except records.SingleAnswerError:
            wanted = "QA_" + source.name.partition("_")[2]
            raise PageqaError(f"{source} {SINGLE_ANSWER.format(wanted)}") from None
        except PageqaError as error:
            raise PageqaError(f"{source}:{number}: {error}") from None

    if isinstance(params, KnownUsers):
        authors = [place for place, name in enumerate(SCHEMAS[kind].names) if name in USER_COLUMNS]
        rows = [row for row in rows if any(row[place] in params.users for place in authors)]
    keys = None  # Answers are compared later, where their votes decide which copy stays.
    if kind is Kind.REVIEWS:
        with_text = [row for row in rows if row[_REVIEW_TEXT]]
        counts["no_text"] = len(rows) - len(with_text)
        rows = with_text
        keys = keys_of([f"{parent}\n{user}\n{text}" for _, parent, user, _, text, *_ in rows])
    elif kind is Kind.META:
        keys = keys_of([repr(row) for row in rows])
    table = without_placeholders(table_from_rows(rows, SCHEMAS[kind]), params.placeholder_users)
    return _Parsed(table, keys, counts, problems[:SHOWN_PROBLEMS])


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
