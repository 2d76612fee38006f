"""Gather Table 2's figures, and the counts of dropped rows."""

import pyarrow.parquet as pq

from pipeline.corpus.params.source import GENERATED, DataParams
from pipeline.corpus.sources import CORPUS_KINDS
from pipeline.dataset.statistics import describe_splits
from pipeline.io.files import read_json, staged, write_json
from pipeline.layout import Paths
from pipeline.params import load_section
from stages.common import run


def main(category: str) -> None:
    paths = Paths(category)
    figures = {
        "synthetic": load_section("data", DataParams).source == GENERATED,
        **read_json(paths.select_counts),
        "splits": describe_splits(pq.read_table(paths.examples)),
        "files": {kind: read_json(paths.ingest_counts(kind)) for kind in CORPUS_KINDS},
    }
    if rows := read_json(paths.other_post_counts):
        figures["history_rows"] = rows
    with staged(paths.dataset_summary) as draft:
        write_json(draft, figures)


if __name__ == "__main__":
    run(main)
