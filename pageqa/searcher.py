"""The Python API for search."""

from os import PathLike
from pathlib import Path
from typing import Literal

from pipeline.errors import PageqaError
from pipeline.search.results import Results

REPRO = "dvc repro stages/search/dvc.yaml"


class Searcher:
    """A project's trained search model, loaded once."""

    def __init__(
        self,
        path: str | PathLike[str] = ".",
        *,
        category: str | None = None,
        system: str = "drem_hgn",
        device: Literal["auto", "cuda", "mps", "cpu"] = "auto",
    ) -> None:
        # Here, so that `import pageqa` and the other commands need not wait for torch.
        from pageqa.folders import Project
        from pipeline.search.benchmark.data import Benchmark
        from pipeline.search.finder import Finder
        from pipeline.search.latent.engine import TRAINED, Engine
        from pipeline.training.hardware import pick_device
        from stages.search.paths import SKIPPED, SearchPaths

        if system not in TRAINED:
            raise PageqaError(f"choose a system from {', '.join(TRAINED)}, not {system!r:.60}")
        root = Path(path).expanduser()
        paths = SearchPaths(Project(root, category).category)
        model, data = root / paths.system(system), root / paths.benchmark
        for folder in (data, model):
            if not folder.is_dir():
                raise PageqaError(f"{folder} is missing. Run `{REPRO}` in the project.")
        if (model / SKIPPED).exists():
            raise PageqaError(f"{system} was not trained, as {(model / SKIPPED).read_text()}")
        self._find = Finder(Engine.load(model, Benchmark.load(data), pick_device(device)))

    def search(self, query: str, *, user: str | None = None, top: int = 10) -> Results:
        """Raise PageqaError if the model knows no word of the query."""
        return self._find(query, user, top)
