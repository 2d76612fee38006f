"""Give each test example another user's history, and none."""

import pyarrow.parquet as pq

from pipeline.files import staged
from pipeline.layout import RETRIEVER_RECIPE, Paths
from pipeline.params import load_section
from pipeline.recipe import Recipe
from pipeline.retrieval.params import RetrieveParams
from pipeline.retrieval.swaps import other_histories
from stages.common import run


def main(category: str) -> None:
    paths, params = Paths(category), load_section("retrieve", RetrieveParams)
    retriever = Recipe.read(RETRIEVER_RECIPE).build()
    swapped = other_histories(pq.read_table(paths.tokenised), paths.snippets, retriever, params)
    with staged(paths.swapped) as draft:
        pq.write_table(swapped, draft)


if __name__ == "__main__":
    run(main)
