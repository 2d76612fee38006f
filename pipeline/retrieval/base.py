"""What a retriever is. The pipeline and `Answerer` both rank through this module."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from pipeline.errors import PageqaError
from pipeline.params import Section
from pipeline.post_sources import Source
from pipeline.retrieval.params import RetrieveParams


class SearchQuery(NamedTuple):
    text: str  # The question as written.
    terms: tuple[str, ...]  # Its tokens in lower case, without stop words and punctuation.


class Snippet:
    __slots__ = ("_counts", "length", "post_id", "source", "text", "tokens")

    def __init__(
        self, text: str, tokens: str, source: str = Source.UNKNOWN, post_id: str | None = None
    ) -> None:
        self.text, self.source = text, source
        self.post_id = post_id  # The shop's own id, if it gave one.
        self.tokens = tokens  # In lower case, and joined by single spaces.
        self.length = tokens.count(" ") + 1 if tokens else 0
        self._counts: Counter[str] | None = None

    @property
    def counts(self) -> Counter[str]:
        """Of each token. They are kept, as many questions search one product's snippets."""
        if self._counts is None:
            self._counts = Counter(self.tokens.split())
        return self._counts


class Retriever(ABC):
    Params: type[Section] = Section
    uses_all_cores = False  # If not, the pipeline runs it in a process on each core.

    def __init__(self, params: Any) -> None:
        self.params = params

    @abstractmethod
    def score(self, query: SearchQuery, snippets: Sequence[Snippet]) -> ArrayLike:
        """A number for each snippet; higher is better. All are of one product, or of one user."""

    def rank(self, query: SearchQuery, snippets: Sequence[Snippet]) -> list[tuple[Snippet, float]]:
        """Best first. Ties go to the earlier snippet."""
        scores = np.asarray(self.score(query, snippets), float)
        if scores.shape != (len(snippets),) or np.isnan(scores).any():
            raise PageqaError(f"{type(self).__name__}.score must give a number for each snippet")
        order = np.argsort(-scores, kind="stable")
        return list(zip([snippets[i] for i in order.tolist()], scores[order].tolist(), strict=True))


class Reranker(Retriever):
    """A retriever that is too slow for all the snippets, and has a model to carry."""

    uses_all_cores = True

    def __init__(self, params: Any, root: Path, device: str) -> None:
        """A model's folder counts from `root`."""
        super().__init__(params)
        self.root, self.device = root, device

    @abstractmethod
    def save(self, folder: Path) -> None: ...


def best_facts(
    retriever: Retriever,
    reranker: Reranker | None,
    query: SearchQuery | None,
    snippets: Iterable[Snippet],
    params: RetrieveParams,
) -> list[Snippet]:
    if not reranker:
        return best_snippets(retriever, query, snippets, params.facts)
    shortlist = best_snippets(retriever, query, snippets, max(params.candidates, params.facts))
    return best_snippets(reranker, query, shortlist, params.facts)


def best_snippets(
    retriever: Retriever, query: SearchQuery | None, snippets: Iterable[Snippet], count: int
) -> list[Snippet]:
    """Without a query they keep their order. A repeated snippet takes one place."""
    candidates = [snippet for snippet in snippets if snippet.length]
    if query and count and len(candidates) > 1:
        candidates = [snippet for snippet, _ in retriever.rank(query, candidates)]
    best: dict[str, Snippet] = {}
    for snippet in candidates:
        if len(best) == count:
            break
        best.setdefault(snippet.tokens, snippet)
    return list(best.values())
