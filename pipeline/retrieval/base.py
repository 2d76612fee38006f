"""What a retriever is. The pipeline and `Answerer` both rank through this module."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress, islice, tee
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pipeline.errors import PageqaError
from pipeline.facts import Fact
from pipeline.params import Section
from pipeline.retrieval.params import RetrieveParams

Snippet = Fact  # One that has been cut to size, and has its tokens.
Scores = NDArray[np.float64]
EMPTY = -1  # In place of the id of a snippet's text.


class SearchQuery(NamedTuple):
    text: str  # The question as written.
    terms: tuple[str, ...]  # Its tokens in lower case, without stop words and punctuation.


class Search(NamedTuple):
    """A query, and where its product's or user's snippets lie in a longer list."""

    query: SearchQuery
    span: slice
    visible: NDArray[np.bool_]  # For each snippet of the span: whether this query may see it.

    @classmethod
    def of_all(cls, query: SearchQuery, snippets: Sequence[Snippet]) -> "Search":
        return cls(query, slice(0, len(snippets)), np.ones(len(snippets), bool))


class Retriever(ABC):
    Params: type[Section] = Section
    uses_all_cores = False  # If not, the pipeline runs it in a process on each core.
    ranks_given_facts = False  # If not, those that a caller gives keep their order if they all fit.

    def __init__(self, params: Any) -> None:
        self.params = params

    @abstractmethod
    def score(self, query: SearchQuery, snippets: Sequence[Snippet]) -> ArrayLike:
        """A number for each snippet; higher is better. All are of one product, or of one user."""

    def score_many(
        self, searches: Iterable[Search], snippets: Sequence[Snippet]
    ) -> Iterator[ArrayLike]:
        """For each search, the scores of its visible snippets. Override it to share work."""
        for query, span, visible in searches:
            candidates = list(compress(snippets[span], visible))
            yield self.score(query, candidates) if len(candidates) > 1 else [0] * len(candidates)

    def prepared_for(self, snippets: Sequence[Snippet]) -> "Retriever":
        """One for many later searches of these very snippets. Override it to keep an index."""
        return self

    def sieve(self) -> "Retriever | None":
        """A cheap one for whole posts. Of a product's thousands, only its best are then cut."""
        return None

    def save(self, folder: Path) -> None:  # noqa: B027
        """Write any model that an export must carry."""

    def load(self, folder: Path) -> None:  # noqa: B027
        """Read it back."""


class Reranker(Retriever):
    """A retriever that is too slow for all the snippets, and has a model to carry."""

    uses_all_cores = True

    def __init__(self, params: Any, root: Path, device: str) -> None:
        """A model's folder counts from `root`."""
        super().__init__(params)
        self.root, self.device = root, device


def best_facts(
    retriever: Retriever,
    reranker: Reranker | None,
    searches: Iterable[Search],
    snippets: Sequence[Snippet],
    params: RetrieveParams,
) -> Iterator[list[Snippet]]:
    if not reranker:
        yield from best_snippets(retriever, searches, snippets, params.facts)
        return
    searches, again = tee(searches)
    shortlists = best_snippets(retriever, searches, snippets, max(params.candidates, params.facts))
    for shortlist, search in zip(shortlists, again, strict=True):
        whole = Search.of_all(search.query, shortlist)
        yield from best_snippets(reranker, [whole], shortlist, params.facts)


def best_snippets(
    retriever: Retriever, searches: Iterable[Search], snippets: Sequence[Snippet], count: int
) -> Iterator[list[Snippet]]:
    """Best first. Ties go to the earlier snippet, and a repeated snippet takes one place."""
    if not snippets or not count:
        yield from ([] for _ in searches)
        return
    first_places = {"": EMPTY}
    texts = np.array([first_places.setdefault(each.tokens, at) for at, each in enumerate(snippets)])
    searches, again = tee(searches)
    for given, (_, span, visible) in zip(
        retriever.score_many(searches, snippets), again, strict=True
    ):
        places, scores = visible.nonzero()[0], np.asarray(given, float)
        if scores.shape != places.shape or np.isnan(scores).any():
            name = type(retriever).__name__
            raise PageqaError(f"{name}.score must give a number for each snippet")
        best = _best_distinct(scores, texts[span][visible], count)
        yield [snippets[span.start + place] for place in places[best].tolist()]


def first_snippets(snippets: Iterable[Snippet], count: int) -> list[Snippet]:
    """For evidence that comes ranked."""
    distinct: dict[str, Snippet] = {}
    for snippet in snippets:
        distinct.setdefault(snippet.tokens, snippet)
    return list(distinct.values())[:count]


def topic_lines(history: Iterable[Snippet], retrieved: list[Snippet], limit: int) -> list[str]:
    """The token lines of a history's first `limit` snippets, less those that were retrieved."""
    taken = {snippet.tokens for snippet in retrieved}
    lines = dict.fromkeys(snippet.tokens for snippet in islice(history, limit))
    return [line for line in lines if line not in taken]


def _best_distinct(scores: Scores, texts: NDArray[np.int64], count: int) -> list[int]:
    """One pass for each, which beats sorting thousands of scores for the sake of five."""
    left = np.where(texts == EMPTY, -np.inf, np.maximum(scores, np.finfo(float).min))
    best: list[int] = []
    while len(best) < min(count, len(left)):
        place = int(left.argmax())
        if left[place] == -np.inf:
            break
        best.append(place)
        left[texts == texts[place]] = -np.inf
    return best
