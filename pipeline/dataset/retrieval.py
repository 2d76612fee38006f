"""Each example's best facts and history."""

from collections import defaultdict
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from pipeline.config import RetrieveParams
from pipeline.dataset.bm25 import Ranker
from pipeline.dataset.shards import PRODUCT, USER, row_groups_by_shard
from pipeline.parallel import parallel_map
from pipeline.progress import progress
from pipeline.rows import rows_of, table_from_rows

# A search's slot is its example's row for facts, and that plus the number of rows for history.
_FOUND = pa.schema(
    {"slot": pa.int64(), "texts": pa.list_(pa.string()), "tokens": pa.list_(pa.string())}
)
# By owner, the slots of each query with each list of hidden posts.
Searches = dict[str, dict[tuple[str, tuple[int, ...]], list[int]]]


class Snippet(NamedTuple):
    post_id: int
    text: str
    tokens: str


def retrieve(examples: pa.Table, snippets: Path, params: RetrieveParams) -> pa.Table:
    """Add `facts` and `history`, best first, and the token lines of each."""
    shards = row_groups_by_shard(snippets)
    results = parallel_map(partial(_search_shard, snippets, _searches(examples), params), shards)
    nothing = table_from_rows([(-1, [], [])], _FOUND)
    found = pa.concat_tables(
        [nothing, *progress("retrieve", len(shards), "shard", iterable=results)]
    )
    places = pc.index_in(pa.array(np.arange(2 * len(examples))), found["slot"]).fill_null(0)
    for name, rows in [("facts", places[: len(examples)]), ("history", places[len(examples) :])]:
        examples = examples.append_column(name, found["texts"].take(rows))
        examples = examples.append_column(f"{name}_tokens", found["tokens"].take(rows))
    return examples.drop_columns(["history_owner", "hidden_facts", "hidden_history", "query"])


def first_distinct(snippets: Iterable[tuple[str, str]], count: int) -> dict[str, str]:
    """From texts with their token lines, to the texts by line. A repeat takes one place."""
    best: dict[str, str] = {}
    for text, tokens in snippets:
        if len(best) == count:
            break
        best.setdefault(tokens, text)
    return best


def _searches(examples: pa.Table) -> Searches:
    searches: Searches = {}
    for first_slot, kind, columns in [
        (0, PRODUCT, ("parent_asin", "hidden_facts")),
        (len(examples), USER, ("history_owner", "hidden_history")),
    ]:
        rows = rows_of(examples, *columns, "query", "asin")
        for slot, (name, hidden, query, asin) in enumerate(rows, first_slot):
            if name:
                asked = searches.setdefault(kind + name, {})
                # Data without ids comes with its evidence ranked, and no query keeps that order.
                asked.setdefault((query if asin else "", tuple(hidden)), []).append(slot)
    return searches


def _search_shard(
    path: Path, searches: Searches, params: RetrieveParams, row_groups: list[int]
) -> pa.Table:
    collections = defaultdict(list)
    with pq.ParquetFile(path) as file:
        for owner, *fields in rows_of(file.read_row_groups(row_groups), "owner", *Snippet._fields):
            if owner in searches:
                collections[owner].append(Snippet(*fields))
    rows = []
    for owner, collection in collections.items():
        count = params.history if owner.startswith(USER) else params.facts
        terms = {term for query, _ in searches[owner] for term in query.split()}
        ranker = Ranker([snippet.tokens.split() for snippet in collection], terms)
        places = defaultdict(list)
        for place, snippet in enumerate(collection):
            places[snippet.post_id].append(place)
        for (query, hidden), slots in searches[owner].items():
            ranked = ranker.rank(query.split(), [at for id in hidden for at in places[id]])
            best = first_distinct((collection[place][1:] for place in ranked), count)
            rows += [(slot, list(best.values()), list(best)) for slot in slots]
    return table_from_rows(rows, _FOUND)
