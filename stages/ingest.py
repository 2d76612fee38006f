"""Parse and clean one raw file into Parquet."""

from pipeline.config import load_params
from pipeline.corpus.aligned import ingest_aligned
from pipeline.corpus.ingest import ingest, ingest_nothing, ingest_table
from pipeline.corpus.sources import Kind, Layout
from pipeline.files import read_json, staged_folder, write_json
from stages.common import Paths, run, without


def main(category: str, kind: Kind) -> None:
    params, paths = load_params(), Paths(category)
    raw = paths.raw / kind
    layout, source = read_json(raw / "layout"), next(raw.glob("[!.]*.*"), None)
    with staged_folder(paths.artifacts / "ingest" / kind) as folder:
        rows = folder / "rows.parquet"
        if not source or layout == Layout.BENCHMARK:  # Search reads that itself.
            counts = ingest_nothing(kind, rows)
        elif layout == Layout.ALIGNED:
            counts = ingest_aligned(raw, rows, params.ingest.max_line_mib)
        elif layout == Layout.TABLES:
            counts = ingest_table(source, kind, rows, params.ingest, params.tables)
        else:
            counts = ingest(source, kind, rows, params.ingest)
        write_json(folder / "counts.json", counts)


if __name__ == "__main__":
    with without("pandas"):
        run(main)
