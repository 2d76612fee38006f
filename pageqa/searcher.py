"""The Python API for search."""

from os import PathLike
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

from pageqa.answerer import Device
from pageqa.own_code import as_ours, our_errors, own_pageqa
from pipeline.runtime.locks import LOADING, ForkSafeLock
from pipeline.search.results import Results
from pipeline.store.reading import is_store

if TYPE_CHECKING:
    from pageqa.finders import Find


class Searcher:
    """A project's trained search model, or a store, loaded once."""

    def __init__(
        self,
        path: str | PathLike[str] = ".",
        *,
        category: str | None = None,
        system: str | None = None,
        device: Device = "auto",
    ) -> None:
        self._lock, folder = ForkSafeLock(), Path(path).expanduser()
        with LOADING.held():
            # A store's attached export only answers, so its code plays no part here.
            if not is_store(folder) and (own := own_pageqa(folder)):
                self._find = _own_finder(
                    own, path=path, category=category, system=system, device=device
                )
            else:
                # Here, so that `import pageqa` and the other commands need not wait for it.
                from pageqa.finders import open_finder

                self._find = open_finder(folder, category, system, device)

    def warm_up(self) -> None:
        """Load now what a store's first searches would otherwise wait for."""
        with self._lock.held():
            getattr(self._find, "warm_up", lambda: None)()

    def search(self, query: str, *, user: str | None = None, top: int = 10) -> Results:
        """If no word of the query is known, `hybrid` finds nothing and other systems raise."""
        with self._lock.held():
            return self._find(query, user, top)


def _own_finder(own: ModuleType, **choices: Any) -> "Find":
    with our_errors(own):
        searcher = own.Searcher(**choices)

    def find(query: str, user: str | None, top: int) -> Results:
        with our_errors(own):
            return as_ours(Results, searcher.search(query, user=user, top=top))

    return find
