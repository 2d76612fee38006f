"""A product's or a user's posts, cut into snippets, and kept until they change."""

from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterable

from pipeline.dataset.chunking import snippets_of
from pipeline.facts import Fact
from pipeline.retrieval.base import Retriever

CACHED_SNIPPETS = 200_000  # About 250 MB, with their indexes.
OVERHEAD_SNIPPETS = 10  # What a collection takes, however few it has.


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
        self.retriever = retriever.prepared_for(self.snippets) if self.snippets else retriever

    @property
    def size(self) -> int:
        return len(self.snippets) + OVERHEAD_SNIPPETS


class CollectionCache:
    """The least recently used go first."""

    def __init__(self, snippet_tokens: int, retriever: Retriever) -> None:
        self._snippet_tokens, self._retriever = snippet_tokens, retriever
        self._kept: OrderedDict[Hashable, tuple[Hashable, Collection]] = OrderedDict()
        self._size = 0

    def get(
        self, owner: Hashable, revision: Hashable, posts: Callable[[], list[Fact]]
    ) -> Collection:
        kept_revision, kept = self._kept.get(owner, (None, None))
        if kept and kept_revision == revision:
            self._kept.move_to_end(owner)
            return kept
        collection = Collection(posts(), self._snippet_tokens, self._retriever, kept)
        self._size += collection.size - (kept.size if kept else 0)
        self._kept[owner] = revision, collection
        self._kept.move_to_end(owner)
        while self._size > CACHED_SNIPPETS and len(self._kept) > 1:
            _, (_, oldest) = self._kept.popitem(last=False)
            self._size -= oldest.size
        return collection
