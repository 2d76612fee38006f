"""Parse and clean one raw file into Parquet."""

from pipeline.config import load_params
from pipeline.corpus.ingest import ingest
from pipeline.corpus.sources import Kind
from pipeline.files import staged_folder, write_json
from stages.common import Paths, run, without


def main(category: str, kind: Kind) -> None:
    params, paths = load_params(), Paths(category)
    (source,) = (paths.raw / kind).glob("*.json*")
    with staged_folder(paths.artifacts / "ingest" / kind) as folder:
        counts = ingest(source, kind, folder / "rows.parquet", params.ingest)
        write_json(folder / "counts.json", counts)


if __name__ == "__main__":
    with without("pandas"):
        run(main)
