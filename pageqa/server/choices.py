"""The products that the server's own page offers for what was typed, and what tells them apart."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field

from pageqa.searcher import Searcher
from pipeline.errors import NoEvidenceError, PageqaError
from pipeline.facts import Fact
from pipeline.store.reading import Store
from pipeline.text.stop_words import STOP_WORDS
from pipeline.text.words import words_of

MOST_CHOICES, POSTS_COMPARED, TELLING_WORDS = 8, 200, 3


@dataclass
class Choice:
    asin: str
    title: str
    brand: str | None = None
    posts: int = 0
    words: list[str] = field(default_factory=list)  # Its posts have them more than its namesakes'.


def choices(typed: str, searcher: Searcher | None, store: Store) -> list[Choice]:
    """The search's, and then any with the typed letters, as a word may be unfinished."""
    found: dict[str, Choice] = {}
    with suppress(PageqaError):  # As when it has no word, or none that the model knows.
        for product in searcher.search(typed, top=MOST_CHOICES).products if searcher else []:
            found[product.asin] = Choice(product.asin, product.title or "", product.brand)
    for row in store.listing("products", typed, MOST_CHOICES):
        found.setdefault(row["asin"], Choice(row["asin"], row["title"]))

    best = list(found.values())[:MOST_CHOICES]
    posts = {each.asin: _posts(store, each.asin) for each in best}
    for each in best:
        each.posts = len(posts[each.asin])
        namesakes = (other for other in best if other is not each and other.title == each.title)
        if others := [_word_shares(posts[other.asin]) for other in namesakes]:
            own = _word_shares(posts[each.asin])
            lead = {word: own[word] - max(other.get(word, 0) for other in others) for word in own}
            ahead = sorted((word for word in lead if lead[word] > 0), key=lambda word: -lead[word])
            each.words = ahead[:TELLING_WORDS]
    return best


def _posts(store: Store, asin: str) -> list[Fact]:
    try:
        return store.product_posts(store.product(asin).parent)
    except NoEvidenceError:  # A project may search more products than it has posts on.
        return []


def _word_shares(posts: list[Fact]) -> dict[str, float]:
    """Of the words that several posts have, the share of posts that have each."""
    posts = posts[:POSTS_COMPARED]
    counts = Counter(word for post in posts for word in dict.fromkeys(words_of(post.in_full)))
    shared = (word for word, count in counts.items() if count > 1 and word not in STOP_WORDS)
    return {word: counts[word] / len(posts) for word in shared}
