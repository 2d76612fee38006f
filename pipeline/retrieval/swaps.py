"""Test examples with another user's history, and with none: is personalisation real?"""

from itertools import chain
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from pipeline.dataset.visibility import HIDDEN
from pipeline.retrieval.base import Reranker, Retriever
from pipeline.retrieval.examples import retrieve
from pipeline.retrieval.params import RetrieveParams


def donors(users: list[str]) -> dict[int, int]:
    """For each row, the nearest later row of another user, or else the nearest earlier one."""
    found = {}
    for place, user in enumerate(users):
        nearby = chain(range(place + 1, len(users)), reversed(range(place)))
        donor = next((other for other in nearby if users[other] != user), None)
        if donor is not None:
            found[place] = donor
    return found


def other_histories(
    examples: pa.Table,
    snippets: Path,
    retriever: Retriever,
    params: RetrieveParams,
    reranker: Reranker | None = None,
) -> pa.Table:
    """Each test example that has a history, twice: with `split` as `swapped` and as `none`.

    The donor has about as many posts, and these are searched for this example's question. So the
    user changes, but neither the amount of history nor its relevance does.
    """
    wanted = (pc.field("split") == "test") & (pc.field("history_posts") > 0)
    test = examples.filter(wanted).sort_by(
        [("history_posts", "ascending"), ("example_id", "ascending")]
    )
    pairs = donors(test["history_owner"].to_pylist())
    lent = test.take(pa.array(pairs.values(), pa.int64()))
    test = test.take(pa.array(pairs.keys(), pa.int64()))
    variants = {
        "swapped": {name: lent[name] for name in ("history_owner", *HIDDEN)},
        "none": {"history_owner": pa.nulls(len(test), pa.string())},
    }
    tables = []
    for label, columns in variants.items():
        table = test
        for name, values in (columns | {"split": pa.repeat(label, len(test))}).items():
            table = table.set_column(table.column_names.index(name), name, values)
        tables.append(table)
    return retrieve(pa.concat_tables(tables), snippets, retriever, params, reranker)
