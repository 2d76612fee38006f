"""Build the vocabulary, and turn examples into ids and bags of words."""

import pyarrow.parquet as pq

from pipeline.config import load_params
from pipeline.files import staged_folder
from stages.common import Paths, run, without

with without("torch"):
    from pipeline.dataset.vectorize import build_vocabulary, vectorize


def main(category: str) -> None:
    params, artifacts = load_params().vectorize, Paths(category).artifacts
    examples = pq.read_table(artifacts / "examples.parquet")
    vocabulary = build_vocabulary(examples, params)
    with staged_folder(artifacts / "vectorize") as folder:
        vocabulary.save(folder / "vocabulary.json")
        pq.write_table(vectorize(examples, vocabulary, params), folder / "vectors.parquet")


if __name__ == "__main__":
    run(main)
