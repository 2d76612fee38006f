"""The Python API for search."""

from os import PathLike
from pathlib import Path
from typing import Literal

from pipeline.errors import PageqaError
from pipeline.search.results import Results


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
        from pipeline.search.finder import Finder
        from pipeline.search.latent.engine import TRAINED, Engine
        from pipeline.training.hardware import pick_device
        from stages.search.paths import PIPELINE, SKIPPED, SearchPaths

        if system not in TRAINED:
            raise PageqaError(f"choose a system from {', '.join(TRAINED)}, not {system!r:.60}")
        root = Path(path).expanduser()
        project = Project(root, category)
        model = project.made_by(PIPELINE, root / SearchPaths(project.category).system(system))
        if (model / SKIPPED).exists():
            raise PageqaError(f"{system} was not trained, as {(model / SKIPPED).read_text()}")
        self._find = Finder(Engine.load(model, project.benchmark(), pick_device(device)))

    def search(self, query: str, *, user: str | None = None, top: int = 10) -> Results:
        """Raise PageqaError if the model knows no word of the query."""
        return self._find(query, user, top)
