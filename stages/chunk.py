"""Cut posts into snippets, and tokenise the questions and answers."""

import pyarrow.parquet as pq

from pipeline.config import load_params
from pipeline.files import staged_folder
from stages.common import Paths, run, without

with without("torch"):
    from pipeline.dataset.chunking import chunk


def main(category: str) -> None:
    limit, artifacts = load_params().chunk.snippet_tokens, Paths(category).artifacts
    examples = pq.read_table(artifacts / "select/examples.parquet")
    with staged_folder(artifacts / "chunk") as folder:
        posts, snippets = artifacts / "select/posts.parquet", folder / "snippets.parquet"
        pq.write_table(chunk(examples, posts, snippets, limit), folder / "examples.parquet")


if __name__ == "__main__":
    with without("pandas"):
        run(main)
