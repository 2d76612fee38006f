"""The products that the server's own page offers for what was typed, and what tells them apart."""

from contextlib import suppress
from dataclasses import dataclass
from statistics import fmean

from pageqa.searcher import Searcher
from pipeline.errors import NoEvidenceError, PageqaError
from pipeline.facts import Fact, Source
from pipeline.store.reading import Store

MOST_CHOICES = 8


@dataclass(frozen=True)
class Choice:
    asin: str
    title: str | None
    brand: str | None
    reviews: int
    rating: float | None
    answers: int


def choices(typed: str, searcher: Searcher | None, store: Store) -> list[Choice]:
    """The search's, and then any with the typed letters, as an export cannot search."""
    names: dict[str, tuple[str | None, str | None]] = {}
    with suppress(PageqaError):  # As when it has no word, or none that the model knows.
        for product in searcher.search(typed, top=MOST_CHOICES).products if searcher else []:
            names[product.asin] = product.title, product.brand
    if len(names) < MOST_CHOICES:
        for row in store.listing("products", typed, MOST_CHOICES):
            names.setdefault(row["asin"], (row["title"], None))
    return [_choice(asin, *names[asin], store) for asin in list(names)[:MOST_CHOICES]]


def _choice(asin: str, title: str | None, brand: str | None, store: Store) -> Choice:
    posts: list[Fact] = []
    with suppress(NoEvidenceError):  # A project may search more products than it has posts on.
        posts = store.product_posts(store.product(asin).parent)
    reviews = {post.post_key: post.rating for post in posts if post.source == Source.REVIEW}
    ratings = [rating for rating in reviews.values() if rating is not None]
    answers = sum(post.source == Source.ANSWER for post in posts)
    return Choice(asin, title, brand, len(reviews), fmean(ratings) if ratings else None, answers)
