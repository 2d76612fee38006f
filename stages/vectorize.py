"""Build the vocabulary, and turn examples into ids and bags of words."""

import pyarrow.parquet as pq

import stages.spacy_alone  # noqa: F401
from pipeline.dataset.params.vectorize import VectorizeParams
from pipeline.dataset.vectorize import build_vocabulary, vectorize
from pipeline.io.files import staged_folder
from pipeline.layout import Paths
from pipeline.params import load_section
from pipeline.tracking.import_graph import ImportGraph
from pipeline.tracking.provenance import Provenance
from stages.common import run


def main(category: str) -> None:
    paths, params = Paths(category), load_section("vectorize", VectorizeParams)
    examples = pq.read_table(paths.examples)
    vocabulary = build_vocabulary(examples, params)
    with staged_folder(paths.vectors.parent) as folder:
        vocabulary.save(folder / paths.vocabulary.name)
        pq.write_table(vectorize(examples, vocabulary, params), folder / paths.vectors.name)

    made_with = Provenance.read(paths.provenance("retrieve"))
    made_with |= Provenance({"vectorize": params.model_dump()}, ImportGraph().code_of(vectorize))
    made_with |= Provenance.of_data([paths.vocabulary, paths.vectors])
    made_with.write(paths.provenance("vectorize"))


if __name__ == "__main__":
    run(main)
