"""What answering needs of an evidence index or a store."""

from collections.abc import Hashable
from typing import Any, Protocol

from pipeline.errors import PageqaError
from pipeline.serving.messages import UNKNOWN_PRODUCT, Post


class Catalogue(Protocol):
    def parent_of(self, asin: str) -> str:
        """The product under which its variants' posts are gathered. An unknown one is an error."""

    def product_posts(self, parent: str) -> list[Post]: ...

    def user_posts(self, user: str) -> list[Post]: ...

    def product_revision(self, parent: str) -> Hashable:
        """A value that changes whenever the posts do."""

    def user_revision(self, user: str) -> Hashable: ...

    def listing(self, what: str, search: str, limit: int) -> list[dict[str, Any]]: ...


def unknown_product(asin: str) -> PageqaError:
    return PageqaError(f"{UNKNOWN_PRODUCT} {asin!r:.60}. `pageqa list products` shows some.")
