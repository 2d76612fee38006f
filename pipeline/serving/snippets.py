"""A product's or a user's posts, cut into snippets, and kept until they change."""

import textwrap
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterable

from pipeline.dataset.chunking import chunk_text
from pipeline.dataset.tokens import tokens_of
from pipeline.grounding.passages import answer_as_fact
from pipeline.retrieval.base import Retriever, Snippet
from pipeline.serving.messages import Post

CACHED_SNIPPETS = 200_000  # About 250 MB, with their indexes.
OVERHEAD_SNIPPETS = 10  # What a collection takes, however few it has.
LONGEST_ASKED = 300  # Characters. More of a question would crowd its answer out of a model's view.


class PostSnippet(Snippet):
    __slots__ = ("own_text", "post")

    def __init__(self, post: Post, text: str, tokens: str) -> None:
        """Each part of an answer goes with its question, as "Yes" alone says nothing."""
        self.post, self.own_text = post, text
        if post.question:
            asked = post.question
            if len(asked) > LONGEST_ASKED:
                asked = textwrap.wrap(asked[: 2 * LONGEST_ASKED], LONGEST_ASKED)[0] + "…"
            text, tokens = answer_as_fact(text, asked), f"{tokens_of(asked)} {tokens}"
        super().__init__(text, tokens, post.source)


class Collection:
    def __init__(
        self,
        posts: Iterable[Post],
        snippet_tokens: int,
        retriever: Retriever,
        earlier: "Collection | None" = None,
    ) -> None:
        """The posts that an `earlier` version had too are not cut again."""
        known = earlier._by_post if earlier else {}
        self._by_post: dict[Post, list[PostSnippet]] = {}
        self.snippets: list[PostSnippet] = []
        for post in posts:
            self._by_post[post] = known.get(post) or [
                PostSnippet(post, *chunk) for chunk in chunk_text(post.text, snippet_tokens)
            ]
            self.snippets += self._by_post[post]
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
        self, owner: Hashable, revision: Hashable, posts: Callable[[], list[Post]]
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
