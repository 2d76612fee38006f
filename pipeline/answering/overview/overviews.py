"""A product's overview: made once, kept until its reviews change, and ordered for each user."""

import json
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from pathlib import Path

from pydantic import TypeAdapter

from pipeline.answering.messages import Citation, Overview, ProductAspect
from pipeline.answering.models import Models
from pipeline.answering.overview.aspects import Theme
from pipeline.answering.overview.opinions import Opinions, Quote, opinions_in
from pipeline.facts import Fact, Source, digest
from pipeline.io.files import read_json, staged
from pipeline.layout import STORE_OVERVIEWS, STORE_POSTS
from pipeline.store.reading import Product, Store, is_store

FORMAT_VERSION = 1
REMEMBERED = 1000
_STORED = TypeAdapter(list[Opinions])
Found = list[tuple[Theme, ProductAspect]]


class Overviews:
    """Any thread may use it. A store's files hold no quotes, but only where to find them."""

    def __init__(self, store: Callable[[], Store], models: Models) -> None:
        self._store, self._models = store, models
        self._remembered: dict[Hashable, tuple[Found, int]] = {}

    def of_product(self, asin: str, product: Product, history: Sequence[Fact]) -> Overview:
        found = self._found(product, may_make=True)
        assert found
        return _for_user(asin, *found, history)

    def of_posts(self, asin: str | None, posts: list[Fact], history: Sequence[Fact]) -> Overview:
        reviews = _reviews(posts)
        found = _cited(opinions_in(reviews, "", self._models), reviews)
        return _for_user(asin, found, len(reviews), history)

    def is_stored(self, product: Product) -> bool:
        return self._found(product, may_make=False) is not None

    def _found(self, product: Product, may_make: bool) -> tuple[Found, int] | None:
        """From memory, or else from its file, or else made now. With the number of reviews."""
        key = product, self._store().product_revision(product.parent)
        if found := self._remembered.get(key):
            return found
        reviews = _reviews(self._store().product_posts(product.parent))
        opinions = self._read(product, reviews)
        if opinions is None:
            if not may_make:
                return None
            opinions = opinions_in(reviews, product.title or "", self._models)
            self._write(product, reviews, opinions)
        if len(self._remembered) >= REMEMBERED:
            self._remembered.clear()
        self._remembered[key] = found = _cited(opinions, reviews), len(reviews)
        return found

    def _read(self, product: Product, reviews: list[Fact]) -> list[Opinions] | None:
        with suppress(OSError, ValueError, KeyError, TypeError):
            stored = read_json(self._path(product))
            if stored["made_from"] == self._made_from(product, reviews):
                return _STORED.validate_python(stored["opinions"])
        return None

    def _write(self, product: Product, reviews: list[Fact], opinions: list[Opinions]) -> None:
        if not is_store(self._store().folder):  # A project's snapshot, or an export's.
            return
        stored = {
            "made_from": self._made_from(product, reviews),
            "opinions": _STORED.dump_python(opinions, mode="json"),
        }
        with suppress(OSError), staged(self._path(product)) as draft:  # It may be read-only.
            draft.touch((self._store().folder / STORE_POSTS).stat().st_mode & 0o666)
            draft.write_text(json.dumps(stored))

    def _made_from(self, product: Product, reviews: list[Fact]) -> dict[str, int]:
        said = (f"{each.user_id} {each.date} {each.rating} {each.text}" for each in reviews)
        return {
            "format_version": FORMAT_VERSION,
            "reviews": digest(product.title, *said),
            "reader": digest(self._models.grounded.card),
        }

    def _path(self, product: Product) -> Path:
        return (
            self._store().folder / STORE_OVERVIEWS / f"{digest(product.parent) % 2**64:016x}.json"
        )


def interest_in(theme: Theme, history: Sequence[Fact]) -> int:
    """The user's posts that bring it up."""
    return sum(bool(theme.terms and theme.pattern.search(post.text)) for post in history)


def _for_user(asin: str | None, found: Found, reviews: int, history: Sequence[Fact]) -> Overview:
    interests = [interest_in(theme, history) for theme, _ in found]
    order = sorted(range(len(found)), key=lambda at: -interests[at])
    return Overview(asin, [found[at][1] for at in order], reviews, any(interests))


def _reviews(posts: list[Fact]) -> list[Fact]:
    return [post for post in posts if post.source in (Source.REVIEW, Source.UNKNOWN)]


def _cited(opinions: list[Opinions], reviews: list[Fact]) -> Found:
    def citation(quote: Quote) -> Citation:
        post = reviews[quote.review]
        text = post.text[quote.start : quote.end]
        return Citation.of(post, text, (text,), quote.side)

    return [
        (
            each.theme,
            ProductAspect(
                each.theme.name,
                each.positive,
                each.negative,
                list(map(citation, each.quotes)),
                each.is_estimate,
            ),
        )
        for each in opinions
    ]
