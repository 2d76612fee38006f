"""What an artifact was made with. It lies beside the artifact, as git can move dvc.lock alone."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from pipeline.io.files import read_json, staged, write_json
from pipeline.registry import Recipe
from pipeline.tracking.digests import data_digest

PROVENANCE_VERSION = 2  # In version 1, the digests of code were of its bytes.


@dataclass(frozen=True)
class Provenance:
    """Each stage adds its own to that of its input."""

    params: dict[str, Any] = field(default_factory=dict)  # By section.
    code: dict[str, str] = field(default_factory=dict)  # Digests, by path in the project.
    data: dict[str, str] = field(default_factory=dict)  # Likewise.
    entries: dict[str, Any] = field(default_factory=dict)  # By kind: what its registry said.
    format_version: int = PROVENANCE_VERSION

    @classmethod
    def read(cls, path: Path) -> "Provenance":
        return cls(**read_json(path))

    @classmethod
    def of_recipe(cls, kind: str, recipe: Recipe) -> "Provenance":
        return cls(recipe.params, recipe.code, entries={kind: [recipe.target, recipe.options]})

    @classmethod
    def of_data(cls, paths: Iterable[Path], draft: Path | None = None) -> "Provenance":
        """`draft` is the folder that holds the files for now, if they are not yet in place."""
        return cls(
            data={
                path.as_posix(): data_digest(draft / path.name if draft else path) for path in paths
            }
        )

    def __or__(self, other: "Provenance") -> "Provenance":
        return Provenance(
            self.params | other.params,
            self.code | other.code,
            self.data | other.data,
            self.entries | other.entries,
        )

    def write(self, path: Path) -> None:
        with staged(path) as draft:
            write_json(draft, asdict(self))
