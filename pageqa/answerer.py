"""The Python API for answers."""

from collections.abc import Iterable, Sequence
from dataclasses import astuple
from functools import cache
from os import PathLike
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any, Literal

from pageqa.own_code import as_ours, our_errors, own_pageqa
from pipeline.answering.messages import Answer, GivenFact, Overview, Query
from pipeline.errors import PageqaError
from pipeline.runtime.locks import LOADING, ForkSafeLock

if TYPE_CHECKING:
    from pipeline.answering.responder import Responder

Device = Literal["auto", "cuda", "mps", "cpu"]


class Answerer:
    """A trained system, loaded once, from a project, an export or a store.

    Threads and forked processes may share one. Threads take turns, a batch at a time.
    """

    def __init__(
        self,
        path: str | PathLike[str] = ".",
        *,
        category: str | None = None,
        system: str | None = None,
        seed: int | None = None,
        device: Device = "auto",
    ) -> None:
        self._responder: Responder | _OwnAnswerer
        self._lock = ForkSafeLock()
        with LOADING.held():
            if own := own_pageqa(Path(path)):
                self._responder = _OwnAnswerer(
                    own, path=path, category=category, system=system, seed=seed, device=device
                )
            else:
                self._responder = _responder(Path(path), category, system, seed, device)

    def answer(
        self,
        question: str,
        *,
        asin: str | None = None,
        user: str | None = None,
        facts: Sequence[GivenFact] | None = None,
        history: Sequence[str] | None = None,
    ) -> Answer:
        return self.answer_many([Query(question, asin, user, facts, history)])[0]

    def answer_many(self, queries: Iterable[Query], *, batch_size: int = 32) -> list[Answer]:
        """In order. Every query is checked before the first is answered."""
        if batch_size < 1:
            raise PageqaError("batch_size must be at least 1")
        asked = list(queries)
        for query in asked:
            _require_query(query)
        if len(asked) > batch_size:  # One batch finds all its evidence before it answers.
            for query in asked:
                self._responder.check(query)
        answers = []
        for start in range(0, len(asked), batch_size):
            batch = asked[start : start + batch_size]
            for query in batch:  # Made now, so that other threads need not wait for it.
                if query.asin and not query.facts and self.needs_overview(query):
                    self.overview(query.asin)
            with self._lock.held():
                answers += self._responder.answer_batch(batch)
        return answers

    def check(self, query: Query) -> None:
        """Raise PageqaError if the query cannot be answered, as for an unknown product."""
        _require_query(query)
        self._responder.check(query)

    def overview(
        self,
        asin: str | None = None,
        *,
        user: str | None = None,
        facts: Sequence[GivenFact] | None = None,
        history: Sequence[str] | None = None,
    ) -> Overview:
        """What customers say. The first for a product takes seconds, but answers do not wait."""
        query = Query("overview", asin, user, facts, history)
        # A lock of its own, which never waits, as each lock also makes torch safe after a fork.
        with ForkSafeLock().held():
            return self._responder.overview(query)

    def has_overview(self, asin: str) -> bool:
        """Whether the product's overview is stored, so that it takes no time."""
        return self._responder.has_overview(_checked(asin))

    def needs_overview(self, query: Query) -> bool:
        """Whether the question asks for an overview that is yet to be made."""
        with ForkSafeLock().held():
            return self._responder.needs_overview(query)

    def suggestions(self, asin: str) -> list[str]:
        """A few questions about the product that are known to have answers."""
        return self._responder.suggestions(_checked(asin), lambda each: self.answer_many([each])[0])


def _checked(asin: str) -> str:
    Query("any", asin)
    return asin.strip()


def _require_query(query: object) -> None:
    if not isinstance(query, Query):
        raise PageqaError(f"{query!r:.60} is not a Query")


def _responder(
    path: Path, category: str | None, system: str | None, seed: int | None, device: Device
) -> "Responder":
    # Here, so that `import pageqa` and the other commands need not wait for spaCy.
    from pageqa.folders import open_for_answers
    from pipeline.answering.responder import Responder
    from pipeline.training.params import RunSettings

    folder = open_for_answers(path, category, system)
    store = cache(lambda: folder.store())
    return Responder(folder.answering(system, seed), store, RunSettings(device=device))


class _OwnAnswerer:
    """The `Answerer` of a folder's own code, behind this package's types."""

    def __init__(self, own: ModuleType, **choices: Any) -> None:
        self._own = own
        with our_errors(own):
            self._answerer = own.Answerer(**choices)

    def check(self, query: Query) -> None:
        with our_errors(self._own):
            self._answerer.check(self._own.Query(*astuple(query)))

    def answer_batch(self, queries: Sequence[Query]) -> list[Answer]:
        with our_errors(self._own):
            theirs = [self._own.Query(*astuple(query)) for query in queries]
            answers = self._answerer.answer_many(theirs, batch_size=len(theirs))
        return [as_ours(Answer, answer) for answer in answers]

    def overview(self, query: Query) -> Overview:
        if not hasattr(self._answerer, "overview"):
            raise PageqaError("this folder's own code makes no overviews. Run `pageqa upgrade`.")
        given = {name: getattr(query, name) for name in ("user", "facts", "history")}
        with our_errors(self._own):
            return as_ours(Overview, self._answerer.overview(query.asin, **given))

    def has_overview(self, asin: str) -> bool:
        return self._call("has_overview", asin) or False

    def needs_overview(self, query: Query) -> bool:
        return self._call("needs_overview", self._own.Query(*astuple(query))) or False

    def suggestions(self, asin: str, _: object) -> list[str]:
        return self._call("suggestions", asin) or []

    def _call(self, name: str, argument: object) -> Any:
        """None if the folder's code is of a release that lacks the method."""
        with our_errors(self._own):
            return getattr(self._answerer, name, lambda _: None)(argument)
