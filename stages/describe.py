"""Gather Table 2's figures, and the counts of dropped rows."""

import pyarrow.parquet as pq

from pipeline.config import GENERATED, load_params
from pipeline.dataset.statistics import describe_splits
from pipeline.files import read_json, staged, write_json
from stages.common import Paths, run, without


def main(category: str) -> None:
    paths = Paths(category)
    ingested = paths.artifacts / "ingest"
    figures = {
        "synthetic": load_params().data.source == GENERATED,
        **read_json(paths.artifacts / "select/counts.json"),
        "splits": describe_splits(pq.read_table(paths.artifacts / "examples.parquet")),
        "files": {
            kind: read_json(ingested / kind / "counts.json") for kind in ("qa", "reviews", "meta")
        },
    }
    with staged(paths.metrics / "dataset.json") as draft:
        write_json(draft, figures)


if __name__ == "__main__":
    with without("pandas"):
        run(main)
