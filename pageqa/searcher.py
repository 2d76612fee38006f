"""The Python API for search."""

from collections.abc import Callable
from os import PathLike
from pathlib import Path
from types import ModuleType
from typing import Any

from pageqa.answerer import Device
from pageqa.own_code import as_ours, our_errors, own_pageqa
from pipeline.search.results import Results
from pipeline.serving.turns import LOADING, Turns

Find = Callable[[str, str | None, int], Results]  # From a query, a user and how many products.


class Searcher:
    """A project's trained search model, loaded once."""

    def __init__(
        self,
        path: str | PathLike[str] = ".",
        *,
        category: str | None = None,
        system: str = "drem_hgn",
        device: Device = "auto",
    ) -> None:
        self._turns = Turns()
        with LOADING.take():
            if own := own_pageqa(Path(path)):
                self._find = _own_finder(
                    own, path=path, category=category, system=system, device=device
                )
            else:
                self._find = _finder(Path(path), category, system, device)

    def search(self, query: str, *, user: str | None = None, top: int = 10) -> Results:
        """Raise PageqaError if the model knows no word of the query."""
        with self._turns.take():
            return self._find(query, user, top)


def _finder(path: Path, category: str | None, system: str, device: Device) -> Find:
    # Here, so that `import pageqa` and the other commands need not wait for torch.
    from pageqa.folders import Project
    from pipeline.search.finder import Finder
    from pipeline.search.latent.engine import Engine
    from pipeline.training.hardware import pick_device

    project = Project(path.expanduser(), category)
    model = project.search_model(system)
    return Finder(Engine.load(model, project.benchmark(), pick_device(device)))


def _own_finder(own: ModuleType, **choices: Any) -> Find:
    with our_errors(own):
        searcher = own.Searcher(**choices)

    def find(query: str, user: str | None, top: int) -> Results:
        with our_errors(own):
            return as_ours(Results, searcher.search(query, user=user, top=top))

    return find
