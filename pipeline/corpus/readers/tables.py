"""A user's own tables of answers, reviews, products, orders, a faq and synonyms."""

from collections.abc import Sequence
from pathlib import Path

from pipeline.corpus.ingest import ingest_table
from pipeline.corpus.params.ingest import IngestParams, TablesParams
from pipeline.corpus.readers.base import Counts, Found, Reader
from pipeline.corpus.sources import CORPUS_KINDS, POST_KINDS, TABLE_NAMES, Kind
from pipeline.corpus.tables.finding import Folder
from pipeline.errors import PageqaError, print_note, print_warning
from pipeline.params import Section


class OwnTables(Reader):
    class Params(Section):
        tables: TablesParams

    def find(self, folder: Path, category: str) -> Found | None:
        held = Folder(folder)
        has_answers = bool(held.table(Kind.QA))
        is_searchable = held.has(Kind.META) and (held.has(Kind.REVIEWS) or held.has(Kind.ORDERS))
        if not has_answers and not is_searchable:
            return None
        files = _tables_in(held, CORPUS_KINDS)
        if not has_answers:
            return Found(files, f"{folder} has no answers.csv (or .tsv, .jsonl, .parquet).")
        for kind in CORPUS_KINDS:
            if not files[kind]:
                print_note(
                    f"{category} has no table named {TABLE_NAMES[kind]}. If you add one, "
                    f"run `dvc repro --force --single-item locate@{category}`."
                )
        return Found(files)

    def find_posts(self, folder: Path, category: str) -> Found | None:
        files = dict(zip(POST_KINDS, map(Folder(folder).table, POST_KINDS), strict=True))
        return Found(files) if any(files.values()) else None

    def find_all(self, folder: Path, category: str | None) -> list[Found]:
        held = Folder(folder)  # A faq that is no table may be a page of the shop's site.
        files = _tables_in(held, [*CORPUS_KINDS, *filter(held.has, [Kind.FAQ, Kind.SYNONYMS])])
        return [Found(files)] if any(files.values()) else []

    def read(
        self, kind: Kind, files: list[Path], destination: Path, limits: IngestParams
    ) -> Counts:
        return ingest_table(files[0], kind, destination, limits, self.params.tables, files[1:])

    def needs(self, category: str) -> str:
        return (
            "Tables of your own need answers.csv (or .tsv, .jsonl, .parquet) or, for search, "
            "products.csv with reviews.csv or orders.csv. "
            "With reviews alone, use `pageqa index`."
        )


def _tables_in(folder: Folder, kinds: Sequence[Kind]) -> dict[Kind, list[Path]]:
    files = {kind: folder.table(kind) for kind in kinds}
    try:
        if orders := folder.table(Kind.ORDERS):
            files[Kind.ORDERS] = orders
    except PageqaError as error:  # Answers need no orders, so this must not stop them.
        print_warning(f"search will have no orders. {error}")
    read = {path for paths in files.values() for path in paths}
    if read and (unread := [path.name for path in folder.files if path not in read]):
        print_warning(
            f"not read: {', '.join(unread):.500}. A table is named reviews, products, answers, "
            "orders or (for a store) faq or synonyms, and is a .csv, .tsv, .jsonl or .parquet file."
        )
    return files
