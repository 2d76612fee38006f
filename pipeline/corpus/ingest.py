"""One raw file to one Parquet table, streamed through all cores, with every lost row counted."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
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
    Kind.FAQ: records.FAQ,
    Kind.SYNONYMS: records.SYNONYMS,
}
_MORE = {
    Kind.QA: records.MORE_OF_ANSWERS,
    Kind.REVIEWS: records.MORE_OF_REVIEWS,
    Kind.META: records.MORE_OF_PRODUCTS,
    Kind.ORDERS: records.LEFT_OUT,
    Kind.FAQ: records.LEFT_OUT,
    Kind.SYNONYMS: records.LEFT_OUT,
}
STORE_SCHEMAS = {kind: pa.unify_schemas([SCHEMAS[kind], pa.schema(_MORE[kind])]) for kind in Kind}
AMAZON_PARSERS = {
    Kind.QA: records.answer_rows,
    Kind.REVIEWS: records.review_rows,
    Kind.META: records.product_rows,
}
_REVIEW_ID = records.REVIEWS.names.index("id")
Lines = Iterable[tuple[int, Any]]  # Numbered.
ReadRows = Callable[[Any], list[records.Row]]


class KnownUsers(IngestParams):
    """Given these as its limits, any reader keeps only the rows that such a user wrote."""

    users: frozenset[str]


class ForStore(IngestParams):
    """Given these as its limits, a reader writes `STORE_SCHEMAS`, with the rows that are left out.

    Of a table, its counts also have the `columns` that it has, and the cells of `unread` rows.
    """


@dataclass
class _Parsed:
    table: pa.Table
    keys: NDArray[np.uint64] | None  # Equal for duplicate rows.
    counts: Counter[str]
    problems: list[str]
    columns: set[str]
    unread: set[str]


def ingest(source: Path, kind: Kind, destination: Path, params: IngestParams) -> dict[str, Any]:
    """Write the table, and return how many lines were read and why rows were dropped."""
    blocks = read_blocks(source, params.max_line_mib)
    return ingest_blocks(source, kind, destination, params, blocks, partial(_amazon_rows, kind))


def ingest_table(
    source: Path,
    kind: Kind,
    destination: Path,
    params: IngestParams,
    tables: TablesParams,
    later_parts: Sequence[Path] = (),
) -> dict[str, Any]:
    parts = [source, *later_parts]
    blocks = (
        each for part in parts for each in table_blocks(part, kind, tables, params.max_line_mib)
    )
    source = source.with_name(" or ".join(part.name for part in parts))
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
    seen, columns, unread = SeenKeys(), set[str](), set[str]()
    schema = (STORE_SCHEMAS if isinstance(params, ForStore) else SCHEMAS)[kind]
    waiting: list[pa.Table] = []
    pa.array([])  # Arrow's first array imports pandas: once here, and not in every worker too.
    # Nothing reads statistics, and trying a dictionary on texts doubles the time to write.
    options = {"use_dictionary": ["asin", "parent_asin"], "write_statistics": False}
    with pq.ParquetWriter(destination, schema, **options) as writer:
        for parsed in parallel_map(partial(_parse_block, source, kind, read_rows, params), blocks):
            counts += parsed.counts
            columns |= parsed.columns
            unread |= parsed.unread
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
    is_textless = 0 < counts["no_text"] == counts["lines"] - counts["malformed"]
    if is_textless and not isinstance(params, KnownUsers):
        raise PageqaError(
            f"{source}: no review has any text under `reviewText` or `text` or, in your own "
            "table, tables.reviews.text"
        )
    if not counts["lines"]:
        print_warning(f"{source} holds no records")
    warn_of_shared_ids(destination, source, "orders" if kind is Kind.ORDERS else "posts")
    reasons = {Kind.REVIEWS: ["no_text", "duplicate"], Kind.META: ["duplicate"]}
    lines, rows = counts.pop("lines", 0), counts.pop("rows", 0)
    dropped = dict.fromkeys(["malformed", *reasons.get(kind, [])], 0) | dict(+counts)
    more = {"columns": columns, "unread": unread} if isinstance(params, ForStore) else {}
    return {"lines": lines, "rows": rows, "dropped": dropped, **more}


def _parse_block(
    source: Path, kind: Kind, read_rows: ReadRows, params: IngestParams, block: Lines
) -> _Parsed:
    rows: list[records.Row] = []
    counts: Counter[str] = Counter()
    problems, columns, unread = [], set[str](), set[str]()
    for number, line in block:
        counts["lines"] += 1
        cells = line if isinstance(line, dict) else {}
        columns.update(cells)
        try:
            rows += read_rows(line)
        except MalformedError as error:
            counts["malformed"] += 1
            problems.append(f"{source}:{number}: {error}")
            unread.update(str(cells[name]).strip() for name in ("id", "asin") if name in cells)
        except records.SingleAnswerError:
            wanted = "QA_" + source.name.partition("_")[2]
            raise PageqaError(f"{source} {SINGLE_ANSWER.format(wanted)}") from None
        except PageqaError as error:
            raise PageqaError(f"{source}:{number}: {error}") from None

    if isinstance(params, KnownUsers):
        authors = [place for place, name in enumerate(SCHEMAS[kind].names) if name in USER_COLUMNS]
        rows = [row for row in rows if any(row[place] in params.users for place in authors)]
    schema, width = STORE_SCHEMAS[kind], len(SCHEMAS[kind])
    counts.update(row[width] for row in rows if row[width])
    if not isinstance(params, ForStore):
        schema, rows = SCHEMAS[kind], [row[:width] for row in rows if not row[width]]
    keys = None  # Answers are compared later, where their votes decide which copy stays.
    if kind is Kind.REVIEWS:
        keys = keys_of([_review_key(row, isinstance(params, ForStore)) for row in rows])
    elif kind is Kind.META:
        keys = keys_of([repr(row) for row in rows])
    table = without_placeholders(table_from_rows(rows, schema), params.placeholder_users)
    return _Parsed(table, keys, counts, problems[:SHOWN_PROBLEMS], columns, unread)


def _review_key(row: records.Row, for_store: bool) -> str:
    """Where no author tells equal texts apart, their ids do. A store knows a post by its id."""
    _, parent, user, _, text, *_ = row
    id = row[_REVIEW_ID] if for_store or not user else None
    left_out, _, _, reply, _ = row[len(records.REVIEWS) :] or [None] * len(records.MORE_OF_REVIEWS)
    return f"{parent}\n{user}\n{text or reply}\n{id}\n{left_out}"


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
