"""Find each example's best facts and history."""

import pyarrow.parquet as pq

from pipeline.io.files import staged
from pipeline.layout import PROVENANCE, RETRIEVER_RECIPE, Paths, in_project
from pipeline.params import load_section
from pipeline.registry import Recipe
from pipeline.retrieval.examples import retrieve
from pipeline.retrieval.params import RetrieveParams
from pipeline.tracking.digests import folder_digests
from pipeline.tracking.provenance import Provenance
from stages.common import run
from stages.reranker import load_reranker, reranker_recipe


def main(category: str) -> None:
    paths, params = Paths(category), load_section("retrieve", RetrieveParams)
    recipe = Recipe.read(RETRIEVER_RECIPE)
    tokenised = pq.read_table(paths.tokenised)
    examples = retrieve(tokenised, paths.snippets, recipe.build(), params, load_reranker())
    with staged(paths.examples) as draft:
        pq.write_table(examples, draft)

    made_with = Provenance.read(paths.snippets.with_name(PROVENANCE))
    made_with |= Provenance.of_recipe("retriever", recipe) | Provenance.of_data([paths.examples])
    # After the recipe, which may hold only a part of this section.
    made_with |= Provenance({"retrieve": params.model_dump() | {"retriever": recipe.name}})
    if reranker := reranker_recipe():
        weights = folder_digests(in_project("."), str(params.reranker))
        made_with |= Provenance(code=reranker.code, data=weights)
    made_with.write(paths.provenance("retrieve"))


if __name__ == "__main__":
    run(main)
