"""Free-text search in a store: whether a title finds its product, and how fast."""

import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate
from pathlib import Path
from random import Random
from statistics import fmean
from zlib import crc32

from benchmarks.data import watch
from benchmarks.figures import Figure, latency_figures
from pageqa import Searcher
from pipeline.facts import Source
from pipeline.io.delimited import write_csv
from pipeline.search.hybrid.known_items import FORMS, shortened
from pipeline.search.text.terms import typed_words
from pipeline.store.reading import Store

PRODUCTS, USERS, REVIEWS, ORDERS, BRANDS = 100_000, 100_000, 200_000, 500_000, 2000
QUERIES, FIRST = 1000, 3
Titles = dict[str, str]  # By asin.


def finding(scratch: Path, games: Path) -> Iterator[Figure]:
    scratch.mkdir()
    watch(["pageqa", "index", "games", "--source", str(games.resolve())], scratch)
    store = Store(scratch / "games")
    yield from known_items(store.folder)
    _write_shop(scratch / "tables", store)
    usage = watch(["pageqa", "index", "large", "--source", "tables"], scratch)
    yield Figure("Index 100,000 products", usage.seconds, "s")
    yield from speed(scratch / "large")


def known_items(store: Path) -> Iterator[Figure]:
    """On half of the titles. The default weights were chosen on the other half."""
    titles, searcher = _titles(Store(store)), Searcher(store)
    users = [row["user"] for row in Store(store).listing("users", "", 0)]
    asked = {asin: title for asin, title in titles.items() if crc32(title.encode()) % 2}
    split = map(typed_words, titles.values())
    starts = Counter(tuple(words[: end + 1]) for words in split for end in range(len(words)))
    for form, query_of in FORMS.items():
        rng = Random(0)
        queries = {asin: query for asin, title in asked.items() if (query := query_of(title, rng))}
        yield Figure(f"Titles, {form}", len(queries), "queries")
        # Of the titles that start with the same words, only three can be in the first three.
        sharing = [max(1, starts[tuple(typed_words(query))]) for query in queries.values()]
        if query_of is shortened:
            best = fmean(min(1, FIRST / count) for count in sharing)
            yield Figure("What the shared starts allow", 100 * best, "%")
        for who in ("no user", "a random user"):
            outcomes = defaultdict(list)
            for (asin, query), count in zip(queries.items(), sharing, strict=True):
                user = None if who == "no user" else rng.choice(users)
                found = searcher.search(query, user=user, top=FIRST).products
                is_found = asin in [each.asin for each in found]
                outcomes["The product"].append(is_found)
                outcomes["Its title"].append(titles[asin] in [each.title for each in found])
                if query_of is shortened and count <= FIRST:
                    outcomes["One that shares its start with two at most"].append(is_found)
            for what, hits in outcomes.items():
                yield Figure(f"{what} in the first three, for {who}", 100 * fmean(hits), "%")


def speed(store: Path) -> Iterator[Figure]:
    """Ten products with their reasons. Each query is new, and is a title or a category."""
    rng, titles = Random(0), list(_titles(Store(store)).values())
    queries = []
    for title in rng.sample(titles, QUERIES + 1):
        query_of = rng.choice([*FORMS.values(), lambda title, rng: _category(title.split(), rng)])
        queries.append(query_of(title, rng) or title)
    for who in ("no user", "a user"):
        searcher, seconds = Searcher(store), []
        for query in queries:
            user = None if who == "no user" else f"U{rng.randrange(USERS)}"
            start = time.perf_counter()
            searcher.search(query, user=user)
            seconds.append(time.perf_counter() - start)
        yield Figure(f"The first search, for {who}", seconds[0], "s")
        yield from latency_figures(f"One search of 100,000 products, for {who}", seconds)


def _titles(store: Store) -> Titles:
    return {row["asin"]: row["title"] for row in store.listing("products", "", 0) if row["title"]}


def _category(words: Sequence[str], rng: Random) -> str:
    return f"Games > {rng.choice(['Consoles', 'Computers', 'Accessories'])} > {words[-1]}"


def _write_shop(folder: Path, games: Store) -> None:
    """A title is half of one real title and half of another. Sales follow Zipf's law."""
    rng, real = Random(0), _titles(games)
    titles = [title.split() for title in real.values()]
    posts = (post for asin in real for post in games.product_posts(asin))
    texts = [post.text for post in posts if post.source == Source.REVIEW]
    products = [["asin", "title", "brand", "category", "description"]]
    for number in range(PRODUCTS):
        start, end = rng.sample(titles, 2)
        words = start[: len(start) // 2 + 1] + end[len(end) // 2 :]
        brand, category = titles[rng.randrange(BRANDS)][0], _category(words, rng)
        products.append([f"P{number}", " ".join(words), brand, category, rng.choice(texts)])
    popularity = list(accumulate(1 / (10 + rank) for rank in range(PRODUCTS)))

    def purchases(count: int) -> list[list[str]]:
        bought = rng.choices(range(PRODUCTS), cum_weights=popularity, k=count)
        return [[f"P{product}", f"U{rng.randrange(USERS)}"] for product in bought]

    reviews = [[*purchase, rng.choice(texts)] for purchase in purchases(REVIEWS)]
    folder.mkdir()
    write_csv(folder / "products.csv", products)
    write_csv(folder / "reviews.csv", [["asin", "user_id", "text"], *reviews])
    write_csv(folder / "orders.csv", [["asin", "user_id"], *purchases(ORDERS)])
