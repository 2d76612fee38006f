"""Give each test example another user's history, and none."""

import pyarrow.parquet as pq

from pipeline.config import load_params
from pipeline.dataset.swaps import other_histories
from pipeline.dataset.vocabulary import Vocabulary
from pipeline.files import staged
from stages.common import Paths, run, without

with without("torch"):
    from pipeline.dataset.vectorize import vectorize


def main(category: str) -> None:
    params, artifacts = load_params(), Paths(category).artifacts
    examples = pq.read_table(artifacts / "chunk/examples.parquet")
    swapped = other_histories(examples, artifacts / "chunk/snippets.parquet", params.retrieve)
    vocabulary = Vocabulary.load(artifacts / "vectorize/vocabulary.json")
    with staged(artifacts / "swapped.parquet") as draft:
        pq.write_table(vectorize(swapped, vocabulary, params.vectorize), draft)


if __name__ == "__main__":
    run(main)
