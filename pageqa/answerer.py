"""The Python API."""

from collections.abc import Iterable, Sequence
from functools import cache
from os import PathLike
from pathlib import Path
from typing import Literal

from pipeline.errors import PageqaError
from pipeline.serving.messages import Answer, Query


class Answerer:
    """A trained model, loaded once, from a project or from a folder that `pageqa export` wrote."""

    def __init__(
        self,
        path: str | PathLike[str] = ".",
        *,
        category: str | None = None,
        system: str | None = None,
        seed: int | None = None,
        device: Literal["auto", "cuda", "mps", "cpu"] = "auto",
    ) -> None:
        # Here, so that `import pageqa` and the other commands need not wait for torch.
        from pageqa.folders import open_folder
        from pipeline.serving.responder import Responder

        folder = open_folder(Path(path), category)
        self._respond = Responder(folder.trained(system, seed), cache(folder.index), device)

    def answer(
        self,
        question: str,
        *,
        asin: str | None = None,
        user: str | None = None,
        facts: Sequence[str] | None = None,
        history: Sequence[str] | None = None,
    ) -> Answer:
        return self.answer_many([Query(question, asin, user, facts, history)])[0]

    def answer_many(self, queries: Iterable[Query], *, batch_size: int = 32) -> list[Answer]:
        """In order. Every query is checked before the first is answered."""
        if batch_size < 1:
            raise PageqaError("batch_size must be at least 1")
        asked = list(queries)
        for query in asked:
            self.check(query)
        starts = range(0, len(asked), batch_size)
        return [answer for at in starts for answer in self._respond(asked[at : at + batch_size])]

    def check(self, query: Query) -> None:
        """Raise PageqaError if the query cannot be answered, as for an unknown product."""
        self._respond.retriever.check(query)
