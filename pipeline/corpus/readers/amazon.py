"""Amazon's files of questions, reviews and metadata, as they are published."""

from pathlib import Path

from pipeline.corpus.ingest import ingest
from pipeline.corpus.params.ingest import IngestParams
from pipeline.corpus.params.source import ReleaseParams
from pipeline.corpus.readers.base import Counts, Found, Reader
from pipeline.corpus.sources import POST_KINDS, SINGLE_ANSWER, Kind, gzipped_or_not, published_path
from pipeline.errors import PageqaError
from pipeline.params import Section

NAMING = "The name follows from categories, data.release and data.five_core."


class Amazon(Reader):
    class Params(Section):
        data: ReleaseParams

    names_hold_category = True

    def find(self, folder: Path, category: str) -> Found | None:
        files = {kind: self._find_file(folder, kind, category) for kind in Kind}
        if not any(files.values()):
            return None
        for kind in (Kind.REVIEWS, Kind.META):
            if not files[kind]:
                raise PageqaError(self._lack(folder, kind, category))
        return Found(files, "" if files[Kind.QA] else self._lack(folder, Kind.QA, category))

    def find_posts(self, folder: Path, category: str) -> Found | None:
        files = {kind: self._find_file(folder, kind, category) for kind in POST_KINDS}
        return Found(files) if any(files.values()) else None

    def read(
        self, kind: Kind, files: list[Path], destination: Path, limits: IngestParams
    ) -> Counts:
        return ingest(files[0], kind, destination, limits)

    def needs(self, category: str) -> str:
        name = published_path(Kind.REVIEWS, category, self.params.data).name
        return f"Amazon's data needs {name} and the files that go with it. {NAMING}"

    def _find_file(self, folder: Path, kind: Kind, category: str) -> list[Path]:
        """Gzipped or unpacked, directly in `folder` or below it as on the server."""
        published = published_path(kind, category, self.params.data)
        for place in (folder / published.name, folder / published):
            if path := gzipped_or_not(place.with_suffix("")):
                return [path]
        return []

    def _lack(self, folder: Path, kind: Kind, category: str) -> str:
        name = published_path(kind, category, self.params.data).name
        single_answer = sorted(folder.glob(f"qa_{category}.json*"))
        if kind is Kind.QA and single_answer:
            return f"{single_answer[0]} {SINGLE_ANSWER.format(name)}"
        return f"{folder} has no {name}. {NAMING}"
