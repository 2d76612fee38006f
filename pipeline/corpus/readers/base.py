"""What a reader is."""

import os
from abc import ABC, abstractmethod
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from pipeline.corpus.params.ingest import IngestParams
from pipeline.corpus.sources import Kind
from pipeline.errors import PageqaError
from pipeline.params import Section

Counts = dict[str, Any]  # `lines` read, `rows` written, and `dropped` by reason.


class Found(NamedTuple):
    files: dict[Kind, list[Path]]  # A kind that is left out gives an empty table.
    # Why there are none, if so. That stops PAGE's pipeline, but search needs no questions.
    no_questions: str = ""


class Reader(ABC):
    Params: type[Section] = Section
    names_hold_category = False  # If not, each of several categories needs its own folder.
    has_users = True  # If not, it cannot add to anyone's history.

    def __init__(self, params: Any) -> None:
        self.params = params

    @abstractmethod
    def find(self, folder: Path, category: str) -> Found | None:
        """None if the folder holds nothing of this reader's."""

    def find_posts(self, folder: Path, category: str) -> Found | None:
        """For one of `history.categories`, which needs only its reviews or its answers."""
        return self.find(folder, category)

    def find_all(self, folder: Path, category: str | None) -> list[Found]:
        """For a store, which can do with any one table, and takes every category if given none."""
        found = self.find(folder, category or folder.name)
        return [found] if found else []

    @abstractmethod
    def read(
        self, kind: Kind, files: list[Path], destination: Path, limits: IngestParams
    ) -> Counts:
        """Write copies of the files that `find` gave for this kind as one Parquet table."""

    def needs(self, category: str) -> str:
        """A sentence on what it looks for, shown when no reader finds anything."""
        return ""


def flat_names(files: list[Path]) -> list[str]:
    """Their copies share a folder. So `a/dev.csv` and `b/dev.csv` become `a-dev.csv` and so on."""
    root = os.path.commonpath([path.parent for path in files]) if files else ""
    return ["-".join(path.relative_to(root).parts) for path in files]


def find_source(
    readers: Mapping[str, Reader], source: Path, category: str, is_only_category: bool
) -> tuple[str, Found]:
    """The category's own folder comes before `source` itself, and later readers before earlier."""
    if not source.is_dir():
        raise PageqaError(f"data.source: {source} is not a folder, an http(s) URL or `generated`")
    for folder in filter(Path.is_dir, [source / category, source]):
        for name, reader in reversed(list(readers.items())):
            found = reader.find(folder, category)
            if not found:
                continue
            if folder == source and not is_only_category and not reader.names_hold_category:
                raise PageqaError(
                    f"with several categories, each needs a folder, as in {source / category}"
                )
            return name, found
    needs = filter(None, (reader.needs(category) for reader in readers.values()))
    raise PageqaError("\n  ".join([f"{source} has no data for {category}.", *needs]))


def find_other_category(
    readers: Mapping[str, Reader], source: Path, category: str
) -> tuple[str, Found] | None:
    """As `find_source`, for one of `history.categories`. None if there is nothing."""
    for folder in filter(Path.is_dir, [source / category, source]):
        for name, reader in reversed(list(readers.items())):
            is_its_own = folder != source or reader.names_hold_category
            if is_its_own and reader.has_users and (found := reader.find_posts(folder, category)):
                return name, found
    return None
