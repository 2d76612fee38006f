"""A product's or a user's posts, cut into snippets, and kept until they change."""

from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterable

import numpy as np

from pipeline.dataset.chunking import snippets_of
from pipeline.facts import LISTING, Fact
from pipeline.retrieval.base import Retriever, Search, SearchQuery
from pipeline.text.words import words_of

CACHED_SNIPPETS = 60_000  # About 75 MB, with their indexes.
OVERHEAD_SNIPPETS = 10  # What a collection takes, however few it has.
MOST_POSTS_CUT, SIFTED_POSTS = 1000, 200
Withholds = Callable[[Fact], bool]  # Of a whole post.


class Collection:
    def __init__(
        self,
        posts: Iterable[Fact],
        snippet_tokens: int,
        retriever: Retriever,
        earlier: "Collection | None" = None,
    ) -> None:
        """The posts that an `earlier` version had too are not cut again."""
        known = earlier._by_post if earlier else {}
        self._by_post: dict[Fact, list[Fact]] = {}
        self.snippets: list[Fact] = []
        for post in posts:
            self._by_post[post] = known.get(post) or snippets_of(post, snippet_tokens)
            self.snippets += self._by_post[post]
        by_post = reversed(self._by_post.items())  # The first of equal snippets is the one cited.
        self.post_of = {snippet: post for post, snippets in by_post for snippet in snippets}
        self.arrivals = {post: place for place, post in enumerate(self._by_post)}
        self.retriever = retriever.prepared_for(self.snippets) if self.snippets else retriever
        self.size = len(self.snippets) + OVERHEAD_SNIPPETS

    def holders_of(self, facts: list[Fact], withholds: Withholds | None) -> list[list[Fact]]:
        """Each fact's post, and then the others with its words, as retrieval gives those once."""
        holders = {fact.tokens: {self.post_of[fact]: None} for fact in facts}
        for snippet in self.snippets:
            if snippet.tokens in holders and not (withholds and withholds(self.post_of[snippet])):
                holders[snippet.tokens][self.post_of[snippet]] = None
        return [list(holders[fact.tokens]) for fact in facts]


class UncutPosts:
    """Too many to cut while a shopper waits. Each question takes only those that bear on it."""

    def __init__(self, posts: list[Fact], sieve: Retriever) -> None:
        self._posts = posts
        self._wholes = [post._replace(tokens=" ".join(words_of(post.in_full))) for post in posts]
        self._listing = [at for at, post in enumerate(posts) if post.source in LISTING]
        self._sieve = sieve.prepared_for(self._wholes)
        self.size = 2 * len(posts)  # A post takes about as much memory as two snippets.

    def best_for(self, query: SearchQuery) -> list[Fact]:
        (scores,) = self._sieve.score_many([Search.of_all(query, self._wholes)], self._wholes)
        best = np.argsort(-np.asarray(scores), kind="stable")[:SIFTED_POSTS]
        return [self._posts[at] for at in sorted({*best.tolist(), *self._listing})]


class CollectionCache:
    """The least recently used go first."""

    def __init__(self, snippet_tokens: int, retriever: Retriever) -> None:
        self._snippet_tokens, self._retriever = snippet_tokens, retriever
        self._kept: OrderedDict[Hashable, tuple[Hashable, Collection | UncutPosts]] = OrderedDict()
        self._size = 0

    def get(
        self,
        owner: Hashable,
        revision: Hashable,
        posts: Callable[[], list[Fact]],
        query: SearchQuery,
    ) -> Collection:
        kept_revision, kept = self._kept.get(owner, (None, None))
        if not kept or kept_revision != revision:
            earlier, kept = kept, self._gather(posts(), kept)
            self._size += kept.size - (earlier.size if earlier else 0)
            self._kept[owner] = revision, kept
        self._kept.move_to_end(owner)
        while self._size > CACHED_SNIPPETS and len(self._kept) > 1:
            _, (_, oldest) = self._kept.popitem(last=False)
            self._size -= oldest.size
        if isinstance(kept, Collection):
            return kept
        return Collection(kept.best_for(query), self._snippet_tokens, self._retriever)

    def _gather(self, posts: list[Fact], earlier: object) -> Collection | UncutPosts:
        if len(posts) > MOST_POSTS_CUT and (sieve := self._retriever.sieve()):
            return UncutPosts(posts, sieve)
        known = earlier if isinstance(earlier, Collection) else None
        return Collection(posts, self._snippet_tokens, self._retriever, known)
