"""Amazon's files of questions, reviews and metadata, as they are published."""

import re
from pathlib import Path

from pipeline.corpus.ingest import ingest
from pipeline.corpus.params.ingest import IngestParams
from pipeline.corpus.params.source import ReleaseParams
from pipeline.corpus.readers.base import Counts, Found, Reader
from pipeline.corpus.sources import (
    CORPUS_KINDS,
    POST_KINDS,
    REVIEW_PATHS,
    SINGLE_ANSWER,
    Kind,
    gzipped_or_not,
    published_path,
)
from pipeline.errors import PageqaError
from pipeline.params import Section

NAMING = "The name follows from categories, data.release and data.five_core."
# Without its prefix or `.gz`, a JSON file could be anything.
_PUBLISHED = re.compile(
    r"(?:QA|meta|reviews)_(\w+?)(?:_5)?\.jsonl?(?:\.gz)?|(\w+?)(?:_5)?\.jsonl?\.gz"
)


class Amazon(Reader):
    class Params(Section):
        data: ReleaseParams

    names_hold_category = True

    def find(self, folder: Path, category: str) -> Found | None:
        files = {
            kind: _find_file(folder, kind, category, self.params.data) for kind in CORPUS_KINDS
        }
        if not any(files.values()):
            return None
        for kind in (Kind.REVIEWS, Kind.META):
            if not files[kind]:
                raise PageqaError(self._lack(folder, kind, category))
        return Found(files, "" if files[Kind.QA] else self._lack(folder, Kind.QA, category))

    def find_posts(self, folder: Path, category: str) -> Found | None:
        files = {kind: _find_file(folder, kind, category, self.params.data) for kind in POST_KINDS}
        return Found(files) if any(files.values()) else None

    def find_all(self, folder: Path, category: str | None) -> list[Found]:
        """Of whichever release is there, though `data.release` comes first."""
        releases = [self.params.data]
        releases += [ReleaseParams(release=year, five_core=core) for year, core in REVIEW_PATHS]
        found = []
        for name in [category] if category else _categories_in(folder):
            files = {}
            for kind in CORPUS_KINDS:
                in_each = (_find_file(folder, kind, name, release) for release in releases)
                files[kind] = next(filter(None, in_each), [])
            if any(files.values()):
                found.append(Found(files))
        return found

    def read(
        self, kind: Kind, files: list[Path], destination: Path, limits: IngestParams
    ) -> Counts:
        return ingest(files[0], kind, destination, limits)

    def needs(self, category: str) -> str:
        name = published_path(Kind.REVIEWS, category, self.params.data).name
        return f"Amazon's data needs {name} and the files that go with it. {NAMING}"

    def _lack(self, folder: Path, kind: Kind, category: str) -> str:
        name = published_path(kind, category, self.params.data).name
        single_answer = sorted(folder.glob(f"qa_{category}.json*"))
        if kind is Kind.QA and single_answer:
            return f"{single_answer[0]} {SINGLE_ANSWER.format(name)}"
        return f"{folder} has no {name}. {NAMING}"


def _find_file(folder: Path, kind: Kind, category: str, release: ReleaseParams) -> list[Path]:
    """Gzipped or unpacked, directly in `folder` or below it as on the server."""
    published = published_path(kind, category, release)
    for place in (folder / published.name, folder / published):
        if path := gzipped_or_not(place.with_suffix("")):
            return [path]
    return []


def _categories_in(folder: Path) -> list[str]:
    names = (path.name for pattern in ("*", "amazon*/**/*") for path in folder.glob(pattern))
    matches = filter(None, map(_PUBLISHED.fullmatch, names))
    return sorted({match[1] or match[2] for match in matches})
