"""Parse and clean a shop's table of orders, if it has one. Only search reads it."""

from pipeline.corpus.ingest import ingest_nothing
from pipeline.corpus.params.ingest import IngestParams
from pipeline.corpus.sources import Kind
from pipeline.io.files import read_json, staged_folder, write_json
from pipeline.layout import ORIGIN, Paths
from pipeline.params import load_section
from pipeline.registry import Recipe
from stages.common import run


def main(category: str) -> None:
    paths = Paths(category)
    links, table = paths.links / Kind.ORDERS, paths.ingested(Kind.ORDERS)
    files = [links / name for name in read_json(links / ORIGIN)["files"]]
    with staged_folder(table.parent) as folder:
        if files:
            reader, limits = Recipe.read(paths.reader).build(), load_section("ingest", IngestParams)
            counts = reader.read(Kind.ORDERS, files, folder / table.name, limits)
        else:
            counts = ingest_nothing(Kind.ORDERS, folder / table.name)
        write_json(folder / paths.ingest_counts(Kind.ORDERS).name, counts)


if __name__ == "__main__":
    run(main)
