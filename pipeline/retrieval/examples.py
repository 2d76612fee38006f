"""Each example's best facts and history."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import compress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from pipeline.dataset.shards import FACT, PRODUCT, USER, row_groups_by_shard
from pipeline.dataset.visibility import HIDDEN, Collections, Hidden, hidden_of
from pipeline.facts import DETAILS, Fact
from pipeline.io.arrow import TEXTS, rows_of, table_from_rows
from pipeline.retrieval.base import (
    Reranker,
    Retriever,
    Search,
    SearchQuery,
    Snippet,
    best_facts,
    best_snippets,
    first_snippets,
    topic_lines,
)
from pipeline.retrieval.params import RetrieveParams
from pipeline.runtime.parallel import parallel_map
from pipeline.runtime.progress import progress

# With n examples, slots 0 to n - 1 take their facts, and slots n to 2n - 1 their history.
_FOUND = pa.schema(
    {"slot": pa.int64()}
    | dict.fromkeys(["texts", "tokens", "sources", "others"], TEXTS)
    | {"details": pa.list_(pa.struct({name: FACT[name] for name in DETAILS}))}
)


class _Wanted(NamedTuple):
    slot: int
    query: SearchQuery
    hidden: Hidden


class _Job(NamedTuple):
    wanted: dict[str, list[_Wanted]]  # By product or user.
    is_ranked: bool  # Data without ids or labels comes with its evidence in order.
    retriever: Retriever
    reranker: Reranker | None
    params: RetrieveParams


def retrieve(
    examples: pa.Table,
    snippets: Path,
    retriever: Retriever,
    params: RetrieveParams,
    reranker: Reranker | None = None,
) -> pa.Table:
    """Add `facts` and `history`, best first, with the token lines and the details of each.

    `topic_tokens` holds the lines of the rest of the history that the topic model reads.
    """
    shards = row_groups_by_shard(snippets)
    is_ranked = "labels" not in examples.column_names and bool(examples["asin"].null_count)
    job = _Job(_wanted(examples), is_ranked, retriever, reranker, params)
    search_shard = partial(_search_shard, snippets, job)
    in_one_process = (reranker or retriever).uses_all_cores
    searched = map(search_shard, shards) if in_one_process else parallel_map(search_shard, shards)
    results = progress("retrieve", len(shards), "shard", iterable=searched)
    nothing = table_from_rows([(-1, [], [], [], [], [])], _FOUND)  # For slots with no snippets.
    found = pa.concat_tables([nothing, *results])
    places = pc.index_in(pa.array(np.arange(2 * len(examples))), found["slot"]).fill_null(0)
    for name, rows in [("facts", places[: len(examples)]), ("history", places[len(examples) :])]:
        examples = examples.append_column(name, found["texts"].take(rows))
        examples = examples.append_column(f"{name}_tokens", found["tokens"].take(rows))
        examples = examples.append_column(f"{name}_details", found["details"].take(rows))
    sources = found["sources"].take(places[: len(examples)])
    examples = examples.append_column("facts_sources", sources)
    others = found["others"].take(places[len(examples) :])
    examples = examples.append_column("topic_tokens", others)
    return examples.drop_columns(["history_owner", "query", "day", *HIDDEN])


def _wanted(examples: pa.Table) -> dict[str, list[_Wanted]]:
    wanted = defaultdict(list)
    rows = rows_of(examples, "question", "query", "parent_asin", "history_owner")
    for row, (hidden, (question, terms, product, user)) in enumerate(
        zip(hidden_of(examples), rows, strict=True)
    ):
        query = SearchQuery(question, tuple(terms.split()))
        wanted[PRODUCT + product].append(_Wanted(row, query, hidden.in_facts()))
        if user:
            wanted[USER + user].append(_Wanted(len(examples) + row, query, hidden))
    return wanted


def _search_shard(path: Path, job: _Job, row_groups: list[int]) -> pa.Table:
    with pq.ParquetFile(path) as file:
        shard = file.read_row_groups(row_groups)
    owners = [owner for owner in shard["owner"].unique().to_pylist() if owner in job.wanted]
    rows: list[tuple[Any, ...]] = []
    for kind in (PRODUCT, USER):
        of_kind = pa.array([owner for owner in owners if owner.startswith(kind)], pa.string())
        rows += _search(shard.filter(pc.is_in(shard["owner"], of_kind)), kind, job)
    return table_from_rows(rows, _FOUND)


def _search(table: pa.Table, kind: str, job: _Job) -> Iterator[tuple[Any, ...]]:
    """Rows of `_FOUND`."""
    collections = Collections(table)
    snippets = list(map(Fact._make, rows_of(table.take(collections.order), *Fact._fields)))
    asked = [
        (span, each) for owner, span in collections.spans.items() for each in job.wanted[owner]
    ]
    searches = (
        Search(each.query, span, collections.visible(span, each.hidden)) for span, each in asked
    )
    found: Iterator[list[Snippet]]
    count = job.params.history if kind == USER else job.params.facts
    if job.is_ranked:
        found = (
            first_snippets(compress(snippets[span], seen), count) for _, span, seen in searches
        )
    elif kind == USER:
        found = best_snippets(job.retriever, searches, snippets, count)
    else:
        found = best_facts(job.retriever, job.reranker, searches, snippets, job.params)
    for (span, each), best in zip(asked, found, strict=True):
        others = []
        if kind == USER and job.params.topic_snippets:
            places = span.start + collections.visible(span, each.hidden).nonzero()[0]
            history = map(snippets.__getitem__, places)
            others = topic_lines(history, best, job.params.topic_snippets)
        texts, lines = [one.in_full for one in best], [one.tokens for one in best]
        sources, details = [one.source for one in best], [one[1:-1] for one in best]
        yield each.slot, texts, lines, sources, others, details
