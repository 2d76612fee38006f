"""Each example's best facts and history."""

from collections import defaultdict
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from pipeline.dataset.shards import PRODUCT, USER, row_groups_by_shard
from pipeline.parallel import parallel_map
from pipeline.progress import progress
from pipeline.retrieval.base import (
    Reranker,
    Retriever,
    SearchQuery,
    Snippet,
    best_facts,
    best_snippets,
)
from pipeline.retrieval.params import RetrieveParams
from pipeline.rows import rows_of, table_from_rows

# With n examples, slots 0 to n - 1 take their facts, and slots n to 2n - 1 their history.
_FOUND = pa.schema(
    {"slot": pa.int64()} | dict.fromkeys(["texts", "tokens", "sources"], pa.list_(pa.string()))
)


class Search(NamedTuple):
    query: SearchQuery | None
    hidden_posts: tuple[int, ...]


# By product or user: each distinct search of its snippets, and the slots that take the result.
Searches = dict[str, dict[Search, list[int]]]


def retrieve(
    examples: pa.Table,
    snippets: Path,
    retriever: Retriever,
    params: RetrieveParams,
    reranker: Reranker | None = None,
) -> pa.Table:
    """Add `facts` and `history`, best first, the token lines of each, and the facts' sources."""
    shards = row_groups_by_shard(snippets)
    searches = _searches(examples)
    search_shard = partial(_search_shard, snippets, searches, retriever, reranker, params)
    in_one_process = (reranker or retriever).uses_all_cores
    searched = map(search_shard, shards) if in_one_process else parallel_map(search_shard, shards)
    results = progress("retrieve", len(shards), "shard", iterable=searched)
    nothing = table_from_rows([(-1, [], [], [])], _FOUND)  # Row 0, for slots with no snippets.
    found = pa.concat_tables([nothing, *results])
    places = pc.index_in(pa.array(np.arange(2 * len(examples))), found["slot"]).fill_null(0)
    for name, rows in [("facts", places[: len(examples)]), ("history", places[len(examples) :])]:
        examples = examples.append_column(name, found["texts"].take(rows))
        examples = examples.append_column(f"{name}_tokens", found["tokens"].take(rows))
    sources = found["sources"].take(places[: len(examples)])
    examples = examples.append_column("facts_sources", sources)
    return examples.drop_columns(["history_owner", "hidden_facts", "hidden_history", "query"])


def _searches(examples: pa.Table) -> Searches:
    # Data without ids or labels comes with its evidence ranked. With no query, it keeps that order.
    is_labelled = "labels" in examples.column_names
    queries = [
        SearchQuery(question, tuple(terms.split())) if asin or is_labelled else None
        for question, terms, asin in rows_of(examples, "question", "query", "asin")
    ]
    searches: Searches = {}
    for first_slot, kind, columns in [
        (0, PRODUCT, ("parent_asin", "hidden_facts")),
        (len(examples), USER, ("history_owner", "hidden_history")),
    ]:
        for row, (owner, hidden_posts) in enumerate(rows_of(examples, *columns)):
            if owner:
                search = Search(queries[row], tuple(hidden_posts))
                searches.setdefault(kind + owner, {}).setdefault(search, []).append(
                    first_slot + row
                )
    return searches


def _search_shard(
    path: Path,
    searches: Searches,
    retriever: Retriever,
    reranker: Reranker | None,
    params: RetrieveParams,
    row_groups: list[int],
) -> pa.Table:
    collections = defaultdict(list)
    with pq.ParquetFile(path) as file:
        shard = file.read_row_groups(row_groups)
    for owner, post_id, *parts in rows_of(shard, "owner", "post_id", "text", "tokens", "source"):
        if owner in searches:
            collections[owner].append((post_id, Snippet(*parts)))
    rows = []
    while collections:
        owner, collection = collections.popitem()  # Frees each one's token counts once it is done.
        for search, slots in searches[owner].items():
            # The retriever never sees a hidden post, so that cannot even sway the order.
            hidden = set(search.hidden_posts)
            visible = (snippet for post_id, snippet in collection if post_id not in hidden)
            if owner.startswith(USER):
                best = best_snippets(retriever, search.query, visible, params.history)
            else:
                best = best_facts(retriever, reranker, search.query, visible, params)
            texts, lines = [each.text for each in best], [each.tokens for each in best]
            sources = [each.source for each in best]
            rows += [(slot, texts, lines, sources) for slot in slots]
    return table_from_rows(rows, _FOUND)
