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
from pipeline.retrieval.base import Retriever, SearchQuery, Snippet, best_snippets
from pipeline.retrieval.params import RetrieveParams
from pipeline.rows import rows_of, table_from_rows

# With n examples, slots 0 to n - 1 take their facts, and slots n to 2n - 1 their history.
_FOUND = pa.schema(
    {"slot": pa.int64(), "texts": pa.list_(pa.string()), "tokens": pa.list_(pa.string())}
)


class Search(NamedTuple):
    query: SearchQuery | None
    hidden_posts: tuple[int, ...]


# By product or user: each distinct search of its snippets, and the slots that take the result.
Searches = dict[str, dict[Search, list[int]]]


def retrieve(
    examples: pa.Table, snippets: Path, retriever: Retriever, params: RetrieveParams
) -> pa.Table:
    """Add `facts` and `history`, best first, and the token lines of each."""
    shards = row_groups_by_shard(snippets)
    search_shard = partial(_search_shard, snippets, _searches(examples), retriever, params)
    results = progress(
        "retrieve", len(shards), "shard", iterable=parallel_map(search_shard, shards)
    )
    nothing = table_from_rows([(-1, [], [])], _FOUND)  # Row 0, for the slots with no snippets.
    found = pa.concat_tables([nothing, *results])
    places = pc.index_in(pa.array(np.arange(2 * len(examples))), found["slot"]).fill_null(0)
    for name, rows in [("facts", places[: len(examples)]), ("history", places[len(examples) :])]:
        examples = examples.append_column(name, found["texts"].take(rows))
        examples = examples.append_column(f"{name}_tokens", found["tokens"].take(rows))
    return examples.drop_columns(["history_owner", "hidden_facts", "hidden_history", "query"])


def _searches(examples: pa.Table) -> Searches:
    # Data without ids comes with its evidence ranked, so it gets no query and keeps that order.
    queries = [
        SearchQuery(question, tuple(terms.split())) if asin else None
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
    params: RetrieveParams,
    row_groups: list[int],
) -> pa.Table:
    collections = defaultdict(list)
    with pq.ParquetFile(path) as file:
        shard = file.read_row_groups(row_groups)
    for owner, post_id, text, tokens in rows_of(shard, "owner", "post_id", "text", "tokens"):
        if owner in searches:
            collections[owner].append((post_id, Snippet(text, tokens)))
    rows = []
    while collections:
        owner, collection = collections.popitem()  # Frees each one's token counts once it is done.
        count = params.history if owner.startswith(USER) else params.facts
        for search, slots in searches[owner].items():
            # The retriever never sees a hidden post, so that cannot even sway the order.
            hidden = set(search.hidden_posts)
            visible = (snippet for post_id, snippet in collection if post_id not in hidden)
            best = best_snippets(retriever, search.query, visible, count)
            texts, lines = [each.text for each in best], [each.tokens for each in best]
            rows += [(slot, texts, lines) for slot in slots]
    return table_from_rows(rows, _FOUND)
