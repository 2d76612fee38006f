"""Test examples with another user's history, and with none: is personalisation real?"""

from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from pipeline.facts import digest
from pipeline.retrieval.base import Reranker, Retriever
from pipeline.retrieval.examples import retrieve
from pipeline.retrieval.params import RetrieveParams


def donors(users: list[str], folds: list[int | None] | None = None) -> dict[int, int]:
    """For each row, the nearest later row of another user, or else the nearest earlier one.

    It is in the same fold, as the row's model has learnt from the users of the others.
    """
    found = {}
    for place, user in enumerate(users):
        rows = chain(range(place + 1, len(users)), reversed(range(place)))
        nearby = (other for other in rows if not folds or folds[other] == folds[place])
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
    """Each test example that has a history, with `split` as `swapped` and as `none`.

    The donor has about as many posts, and these are searched for this example's question. So the
    user changes, but neither the amount of history nor its relevance does.

    A user's own posts are often about this very product, or were written later. `own_earlier` and
    `swapped_earlier` leave both kinds out, for the examples that then still have a history. They
    are not made where the `history` params leave both out already.
    """
    search = partial(retrieve, snippets=snippets, retriever=retriever, params=params)
    wanted = (pc.field("split") == "test") & (pc.field("history_posts") > 0)
    test = examples.filter(wanted).sort_by(
        [("history_posts", "ascending"), ("example_id", "ascending")]
    )
    own, swapped = _swapped(test)
    nobody = [None] * len(own)
    variants = {"swapped": swapped, "none": _with(own, history_owner=nobody, user_id=nobody)}

    if test["hidden_from_day"].null_count or test["hidden_products"].null_count:
        products = [[digest(product)] for product in test["parent_asin"].to_pylist()]
        earlier = _with(test, hidden_from_day=test["day"].to_pylist(), hidden_products=products)
        earlier = earlier.filter(pc.is_valid(earlier["day"]))  # Line-aligned data has no dates.
        own, swapped = _swapped(earlier.filter(_has_history(search(earlier))))
        kept = _has_history(search(swapped))
        variants |= {"own_earlier": own.filter(kept), "swapped_earlier": swapped.filter(kept)}

    tables = [_with(table, split=[label] * len(table)) for label, table in variants.items()]
    found = search(pa.concat_tables(tables))
    # The facts are the example's own, whatever is hidden from the donor.
    as_asked = search(test, reranker=reranker)
    rows = pc.index_in(found["example_id"], as_asked["example_id"].combine_chunks())
    facts = ("facts", "facts_tokens", "facts_sources", "facts_details")
    return _with(found, **{name: as_asked[name].take(rows).to_pylist() for name in facts})


def _swapped(test: pa.Table) -> tuple[pa.Table, pa.Table]:
    """The examples that have a donor, as they are and with the donor's id and history."""
    folds = test["fold"].to_pylist() if "fold" in test.column_names else None
    pairs = donors(test["history_owner"].to_pylist(), folds)
    own, lent = (test.take(pa.array(rows, pa.int64())) for rows in (pairs.keys(), pairs.values()))
    # Each history ends at its own author's answer. Whatever else either may not see stays hidden.
    swapped = ("user_id", "history_owner", "hidden_from_day")
    columns = {name: lent[name].to_pylist() for name in swapped}
    for name in ("hidden_wordings", "hidden_threads", "hidden_products"):
        both = zip(own[name].to_pylist(), lent[name].to_pylist(), strict=True)
        columns[name] = [(mine or []) + (theirs or []) for mine, theirs in both]
    return own, _with(own, **columns)


def _with(table: pa.Table, **columns: list[Any]) -> pa.Table:
    for name, values in columns.items():
        field = table.schema.field(name)
        table = table.set_column(
            table.column_names.index(name), field, pa.array(values, field.type)
        )
    return table


def _has_history(examples: pa.Table) -> pa.ChunkedArray:
    return pc.greater(pc.list_value_length(examples["history"]), 0)
