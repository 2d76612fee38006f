"""Any of the pipeline's sources, read and cleaned as it reads them, but with no project."""

from collections.abc import Callable, Iterator
from pathlib import Path

import pyarrow.parquet as pq

from pipeline.corpus.demo.files import Size, write_demo_file
from pipeline.corpus.ingest import SCHEMAS, STORE_SCHEMAS, ForStore
from pipeline.corpus.params.ingest import OrderColumns
from pipeline.corpus.params.source import GENERATED, DataParams
from pipeline.corpus.readers.base import Found, Reader
from pipeline.corpus.readers.registry import READERS
from pipeline.corpus.sources import CORPUS_KINDS, Kind, is_url, published_path
from pipeline.corpus.tables.header import MissingColumnError
from pipeline.errors import PageqaError, print_warning
from pipeline.io.delimited import ends_in_mid_line
from pipeline.store.ingested import Ingested
from pipeline.store.settings import Settings

DEMO_CATEGORY = "Demo"


def ingest_source(
    source: str,
    category: str | None,
    params: Settings,
    scratch: Path,
    is_new: Callable[[Kind, list[Path]], bool] = lambda *_: True,
) -> list[Ingested]:
    """The tables are written in `scratch`."""
    if source == GENERATED or is_url(source):
        folder = _acquire(source, category, params, scratch / "raw")
    else:
        folder = Path(source).expanduser()
    reader, all_found = _find(folder, category, params)
    if not reader.has_users:
        raise PageqaError(
            f"{folder} holds a benchmark, and no posts with their products' ids. "
            "A store needs tables, or Amazon's files."
        )
    limits, ingested = ForStore(**params["ingest"]), list[Ingested]()
    for number, (kind, files) in enumerate(_in_order(all_found)):
        if not is_new(kind, files):
            continue
        table = scratch / f"{number}.parquet"
        try:
            counts = reader.read(kind, files, table, limits)
        except MissingColumnError as error:
            # Answers need no orders, so a table that nobody has mapped must not stop the others.
            is_mapped = OrderColumns(**params["tables"]["orders"]) != OrderColumns()
            if kind is not Kind.ORDERS or is_mapped or not number:
                raise
            print_warning(f"the orders were not read. {error}")
            continue
        if pq.read_schema(table).names not in (SCHEMAS[kind].names, STORE_SCHEMAS[kind].names):
            raise PageqaError(f"{type(reader).__name__} did not write the standard {kind} table")
        ingested.append(Ingested(kind, files[0], table, counts, any(map(ends_in_mid_line, files))))
    return ingested


def _in_order(all_found: list[Found]) -> Iterator[tuple[Kind, list[Path]]]:
    """The listing comes first, as in the pipeline, and so wins a tie in retrieval."""
    for kind in (Kind.META, Kind.REVIEWS, Kind.QA, Kind.ORDERS, Kind.FAQ, Kind.SYNONYMS):
        yield from ((kind, found.files[kind]) for found in all_found if found.files.get(kind))


def _find(source: Path, category: str | None, params: Settings) -> tuple[Reader, list[Found]]:
    if not source.is_dir():
        raise PageqaError(f"--source: {source} is not a folder, an http(s) URL or `generated`")
    readers = [recipe.build() for recipe in reversed(READERS.recipes(params))]
    for folder in filter(Path.is_dir, [source / category, source] if category else [source]):
        for reader in readers:
            if found := reader.find_all(folder, category):
                return reader, found
    raise PageqaError(
        f"{source} has no reviews.csv, products.csv, answers.csv, orders.csv or faq.csv (or .tsv, "
        f".jsonl, .parquet), and none of Amazon's files{f' for {category}' if category else ''}"
    )


def _acquire(source: str, category: str | None, params: Settings, folder: Path) -> Path:
    from pipeline.corpus.download import download_gzip  # Local files need not wait for its imports.

    if is_url(source) and not category:
        raise PageqaError("to download Amazon's files, give --category")
    data, category = DataParams(**params["data"]), category or DEMO_CATEGORY
    folder.mkdir()
    for kind in CORPUS_KINDS:
        published = published_path(kind, category, data)
        path = folder / published.name
        if source == GENERATED:
            write_demo_file(path, kind, category, data.release, Size(**params["demo"]))
        else:
            url = f"{source.rstrip('/')}/{published}"
            download_gzip(url, path, folder / "unfinished", data.sha256.get(path.name))
    return folder
