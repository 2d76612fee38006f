"""A ready search benchmark. It has no posts, so the search pipeline reads the files itself."""

from pathlib import Path

from pipeline.corpus.ingest import ingest_nothing
from pipeline.corpus.params.ingest import IngestParams
from pipeline.corpus.readers.base import Counts, Found, Reader
from pipeline.corpus.sources import BENCHMARK_NAMES, Kind, gzipped_or_not
from pipeline.errors import PageqaError


class SearchBenchmark(Reader):
    has_users = False

    def find(self, folder: Path, category: str) -> Found | None:
        found = {name: gzipped_or_not(folder / name) for name in BENCHMARK_NAMES}
        if not (found["train.qrels"] or found["test.qrels"]):
            return None
        if missing := [name for name, path in found.items() if not path]:
            raise PageqaError(
                f"{folder} has a search benchmark's qrels, but not {', '.join(missing)}"
            )
        files = {Kind.META: list(filter(None, found.values()))}
        return Found(files, f"{folder} holds a search benchmark, which has no questions.")

    def read(
        self, kind: Kind, files: list[Path], destination: Path, limits: IngestParams
    ) -> Counts:
        return ingest_nothing(kind, destination)

    def needs(self, category: str) -> str:
        return "A search benchmark needs train.qrels and the files that go with it."
