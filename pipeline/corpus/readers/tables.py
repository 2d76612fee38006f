"""A user's own tables of answers, reviews, products and orders."""

from pathlib import Path

from pipeline.corpus.ingest import ingest_table
from pipeline.corpus.params.ingest import IngestParams, TablesParams
from pipeline.corpus.readers.base import Counts, Found, Reader
from pipeline.corpus.sources import CORPUS_KINDS, POST_KINDS, TABLE_NAMES, Kind
from pipeline.errors import PageqaError, print_note, print_warning
from pipeline.params import Section

TABLE_SUFFIXES = (".csv", ".tsv", ".jsonl", ".parquet")
UNREAD_SUFFIXES = (".xlsx", ".xls", ".ods", ".numbers", ".json", ".txt", ".gz", ".zip")


class OwnTables(Reader):
    class Params(Section):
        tables: TablesParams

    def find(self, folder: Path, category: str) -> Found | None:
        has_answers = bool(_find_table(folder, Kind.QA))
        if not has_answers and not _is_searchable(folder):
            return None
        files = _find_tables(folder)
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
        files = {kind: _find_table(folder, kind) for kind in POST_KINDS}
        return Found(files) if any(files.values()) else None

    def find_all(self, folder: Path, category: str | None) -> list[Found]:
        files = _find_tables(folder)
        return [Found(files)] if any(files.values()) else []

    def read(
        self, kind: Kind, files: list[Path], destination: Path, limits: IngestParams
    ) -> Counts:
        return ingest_table(files[0], kind, destination, limits, self.params.tables)

    def needs(self, category: str) -> str:
        return (
            "Tables of your own need answers.csv (or .tsv, .jsonl, .parquet) or, for search, "
            "products.csv with reviews.csv or orders.csv. "
            "With reviews alone, use `pageqa index`."
        )


def _find_tables(folder: Path) -> dict[Kind, list[Path]]:
    files = {kind: _find_table(folder, kind) for kind in CORPUS_KINDS}
    try:
        if orders := _find_table(folder, Kind.ORDERS):
            files[Kind.ORDERS] = orders
    except PageqaError as error:  # Answers need no orders, so this must not stop them.
        print_warning(f"search will have no orders. {error}")
    return files


def _is_searchable(folder: Path) -> bool:
    """By name alone, as a folder of Amazon's files may hold a `reviews.txt` too."""
    names = {path.name.lower() for path in folder.glob("*")}
    kinds = {
        kind
        for kind, name in TABLE_NAMES.items()
        if any(name + suffix in names for suffix in TABLE_SUFFIXES)
    }
    return Kind.META in kinds and not kinds.isdisjoint([Kind.REVIEWS, Kind.ORDERS])


def _find_table(folder: Path, kind: Kind) -> list[Path]:
    files = sorted(path for path in folder.glob("*") if path.is_file())
    named = [path for path in files if path.name.lower().partition(".")[0] == TABLE_NAMES[kind]]
    tables = [path for path in named if "".join(path.suffixes).lower() in TABLE_SUFFIXES]
    if len(tables) > 1:
        raise PageqaError(f"{folder} has both {tables[0].name} and {tables[1].name}. Keep one.")
    unread = [path for path in named if path.suffix.lower() in UNREAD_SUFFIXES]
    if unread and not tables:
        raise PageqaError(f"{unread[0]}: save it as one of {', '.join(TABLE_SUFFIXES)}")
    return tables
