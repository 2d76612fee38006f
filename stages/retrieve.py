"""Find each example's best facts and history."""

import pyarrow.parquet as pq

from pipeline.config import load_params
from pipeline.dataset.retrieval import retrieve
from pipeline.files import staged
from stages.common import Paths, run, without


def main(category: str) -> None:
    params, artifacts = load_params(), Paths(category).artifacts
    examples = pq.read_table(artifacts / "chunk/examples.parquet")
    examples = retrieve(examples, artifacts / "chunk/snippets.parquet", params.retrieve)
    with staged(artifacts / "examples.parquet") as draft:
        pq.write_table(examples, draft)


if __name__ == "__main__":
    with without("pandas"):
        run(main)
