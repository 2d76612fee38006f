"""Free-text search in a store: whether a title finds its product, and how fast."""

import gc
import subprocess
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import accumulate
from pathlib import Path
from random import Random
from statistics import fmean

from benchmarks.data import watch
from benchmarks.figures import Figure, latency_figures
from pageqa import Searcher
from pipeline.facts import Source
from pipeline.io.delimited import write_csv
from pipeline.search.hybrid.known_items import FORMS, shortened
from pipeline.search.text.terms import typed_words
from pipeline.search.typed.fitting import is_held_out
from pipeline.search.typed.queries import by_category
from pipeline.store.reading import Store

PRODUCTS, USERS, REVIEWS, ORDERS, BRANDS = 100_000, 100_000, 200_000, 500_000, 2000
QUERIES, FIRST, UPDATES, SETTLING_SECONDS = 1000, 3, 3, 5
Titles = dict[str, str]  # By asin.


def finding(scratch: Path, games: Path) -> Iterator[Figure]:
    yield from known_items(_games_store(scratch, games))


def speed(scratch: Path, games: Path) -> Iterator[Figure]:
    _write_shop(scratch / "tables", Store(_games_store(scratch, games)))
    usage = watch(["pageqa", "index", "large", "--source", "tables"], scratch)
    yield Figure("Index 100,000 products", usage.seconds, "s")
    yield from searches(scratch / "large")


def _games_store(scratch: Path, games: Path) -> Path:
    scratch.mkdir()
    watch(["pageqa", "index", "games", "--source", str(games.resolve())], scratch)
    return scratch / "games"


def known_items(store: Path) -> Iterator[Figure]:
    """On the half of the titles that the default weights did not learn from."""
    titles, searcher = _titles(Store(store)), Searcher(store)
    users = [row["user"] for row in Store(store).listing("users", "", 0)]
    asked = {asin: title for asin, title in titles.items() if is_held_out(title)}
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


def searches(store: Path) -> Iterator[Figure]:
    """Ten products with their reasons, as a server searches. Each query is new."""
    rng, searcher, start = Random(0), Searcher(store), time.perf_counter()
    searcher.warm_up()
    gc.freeze()
    yield Figure("Load 100,000 products", time.perf_counter() - start, "s")
    queries = _queries(list(_titles(Store(store)).values()), rng)
    for who, has_user in {"no user": False, "a user": True}.items():
        seconds = [_timed(searcher, next(queries), has_user, rng) for _ in range(QUERIES)]
        yield from latency_figures(f"A title or a category, for {who}", seconds)
    typed = by_category()["Video_Games"]
    for what, is_need in {"name": False, "need": True}.items():
        texts = [query.text for query in typed if (query.kind == "need") == is_need]
        seconds = [_timed(searcher, text, False, rng) for text in texts]
        yield from latency_figures(f"A typed {what}", seconds)

    seconds, updates = [], []
    with ThreadPoolExecutor(1) as thread:
        for number in range(UPDATES):
            source = _write_update(store.with_name("update"), number, rng)
            options = [str(store), "--source", str(source), "--partial"]
            command = [sys.executable, "-m", "pageqa", "index", *options]
            start = time.perf_counter()
            updating = thread.submit(subprocess.run, command, check=True, capture_output=True)
            while not updating.done():
                seconds.append(_timed(searcher, next(queries), len(seconds) % 2 == 0, rng))
            updating.result()
            updates.append(time.perf_counter() - start)
            end = time.perf_counter() + SETTLING_SECONDS
            while time.perf_counter() < end:
                seconds.append(_timed(searcher, next(queries), len(seconds) % 2 == 0, rng))
            if searcher.search(f"Novelty {number}-0").products[0].asin != f"NEW{number}-0":
                raise RuntimeError("search did not see the update")
    yield Figure("An update of 100 products, 1,000 reviews and 1,000 orders", fmean(updates), "s")
    yield Figure("Searches during and just after three updates", len(seconds), "queries")
    yield from latency_figures("Those", seconds)
    yield Figure("The slowest of those", 1000 * max(seconds), "ms")


def _queries(titles: list[str], rng: Random) -> Iterator[str]:
    while True:
        query_of = rng.choice([*FORMS.values(), lambda title, rng: _category(title.split(), rng)])
        title = rng.choice(titles)
        yield query_of(title, rng) or title


def _timed(searcher: Searcher, query: str, has_user: bool, rng: Random) -> float:
    user, start = f"U{rng.randrange(USERS)}" if has_user else None, time.perf_counter()
    searcher.search(query, user=user)
    return time.perf_counter() - start


def _write_update(folder: Path, number: int, rng: Random) -> Path:
    folder.mkdir(exist_ok=True)
    products = [[f"NEW{number}-{n}", f"Novelty {number}-{n}"] for n in range(100)]
    bought = [[f"P{rng.randrange(PRODUCTS)}", f"U{rng.randrange(USERS)}"] for _ in range(2000)]
    reviews = [[*each, f"A fine game, and my {rng.random()} best."] for each in bought[1000:]]
    write_csv(folder / "products.csv", [["asin", "title"], *products])
    write_csv(folder / "reviews.csv", [["asin", "user_id", "text"], *reviews])
    write_csv(folder / "orders.csv", [["asin", "user_id"], *bought[:1000]])
    return folder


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
