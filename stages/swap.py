"""Give each test example another user's history, and none."""

import pyarrow.parquet as pq

from pipeline.io.files import staged
from pipeline.layout import RETRIEVER_RECIPE, Paths
from pipeline.params import load_section
from pipeline.registry import Recipe
from pipeline.retrieval.params import RetrieveParams
from pipeline.retrieval.swaps import other_histories
from stages.common import run
from stages.reranker import load_reranker


def main(category: str) -> None:
    paths, params = Paths(category), load_section("retrieve", RetrieveParams)
    retriever = Recipe.read(RETRIEVER_RECIPE).build()
    examples = pq.read_table(paths.tokenised)
    swapped = other_histories(examples, paths.snippets, retriever, params, load_reranker())
    with staged(paths.swapped) as draft:
        pq.write_table(swapped, draft)


if __name__ == "__main__":
    run(main)
