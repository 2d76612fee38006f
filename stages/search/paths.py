"""Where the search pipeline's files live. dvc.yaml names the same places."""

from dataclasses import dataclass
from pathlib import Path

from stages.common import Paths

PIPELINE = "stages/search/dvc.yaml"
SETTINGS = Path("artifacts/search-settings")
# A system's folder has one or the other.
RUN, SKIPPED = "test.run", "skipped"


@dataclass(frozen=True)
class SearchPaths:
    category: str

    @property
    def artifacts(self) -> Path:
        return Paths(self.category).artifacts / "search"

    @property
    def benchmark(self) -> Path:
        return self.artifacts / "benchmark"

    @property
    def metrics(self) -> Path:
        return Path("metrics/search", self.category)

    def system(self, name: str) -> Path:
        return self.artifacts / "systems" / name
