"""Parse and clean the raw files of one kind into Parquet."""

from pipeline.corpus.ingest import ingest_nothing
from pipeline.corpus.params.ingest import IngestParams
from pipeline.corpus.sources import Kind
from pipeline.io.files import staged_folder, write_json
from pipeline.layout import PROVENANCE, Paths
from pipeline.params import load_section
from pipeline.registry import Recipe
from pipeline.tracking.provenance import Provenance
from stages.common import run


def main(category: str, kind: Kind) -> None:
    paths, limits = Paths(category), load_section("ingest", IngestParams)
    recipe, files = Recipe.read(paths.reader), sorted(paths.raw(kind).glob("[!.]*"))
    table = paths.ingested(kind)
    with staged_folder(table.parent) as folder:
        if files:
            counts = recipe.build().read(kind, files, folder / table.name, limits)
        else:
            counts = ingest_nothing(kind, folder / table.name)
        write_json(folder / paths.ingest_counts(kind).name, counts)
        made_with = Provenance.of_recipe("reader", recipe) | Provenance.of_data([table], folder)
        made_with.write(folder / PROVENANCE)


if __name__ == "__main__":
    run(main)
