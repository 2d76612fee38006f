"""Cut posts into snippets, and tokenise the questions and answers."""

import pyarrow.parquet as pq

import stages.spacy_alone  # noqa: F401
from pipeline.dataset.chunking import chunk
from pipeline.dataset.params.chunk import ChunkParams
from pipeline.io.files import staged_folder
from pipeline.layout import PROVENANCE, Paths
from pipeline.params import load_section
from pipeline.tracking.import_graph import ImportGraph
from pipeline.tracking.provenance import Provenance
from stages.common import run


def main(category: str) -> None:
    paths, params = Paths(category), load_section("chunk", ChunkParams)
    made_with = Provenance.read(paths.selected.with_name(PROVENANCE))
    made_with |= Provenance({"chunk": params.model_dump()}, ImportGraph().code_of(chunk))
    examples = pq.read_table(paths.selected)
    with staged_folder(paths.snippets.parent) as folder:
        snippets = folder / paths.snippets.name
        tokenised = chunk(examples, paths.posts, snippets, params.snippet_tokens)
        pq.write_table(tokenised, folder / paths.tokenised.name)
        made_with.write(folder / PROVENANCE)


if __name__ == "__main__":
    run(main)
