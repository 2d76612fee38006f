"""Score a store's search with the weights that were learnt, beside its peers."""

from pathlib import Path

import pandas as pd

from pipeline.errors import print_note
from pipeline.io.files import read_json, staged, staged_folder
from pipeline.layout import TypedPaths
from pipeline.reporting.table_files import write_table
from pipeline.search.hybrid.meaning import encoder_at_hand
from pipeline.search.typed.peers import DEPTH, PEERS, Engine
from pipeline.search.typed.queries import by_category
from pipeline.search.typed.tables import (
    best_ranks,
    breakdown_table,
    rank_frame,
    ranks_of,
    summary_table,
)
from pipeline.store.searching import StoreFinder, documents_of
from stages.common import run


def main() -> None:
    if not encoder_at_hand():
        print_note("the sentence encoder is not at hand, so Hybrid is scored without it.")
    frames = []
    for category, queries in by_category().items():
        store = TypedPaths.stores / category
        ranks = {
            "hybrid": ranks_of(_engine(store, uses_meaning=True), queries),
            "hybrid_no_model": ranks_of(_engine(store, uses_meaning=False), queries),
        }
        documents = documents_of(store)
        ranks |= {name: best_ranks(peer(documents), queries) for name, peer in PEERS.items()}
        frames.append(rank_frame(queries, ranks))
    all_ranks = pd.concat(frames)
    with staged_folder(TypedPaths.tables) as folder, staged(TypedPaths.ranks) as draft:
        for table in (summary_table, breakdown_table):
            write_table(table(all_ranks), folder, synthetic=False)
        all_ranks.to_parquet(draft)


def _engine(store: Path, uses_meaning: bool) -> Engine:
    finder = StoreFinder(store, uses_meaning)
    with finder.current() as hybrid:
        hybrid.weights = read_json(TypedPaths.weights)
    return lambda query: [each.asin for each in finder(query, None, DEPTH).products]


if __name__ == "__main__":
    run(main)
