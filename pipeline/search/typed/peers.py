"""Two search engines to compare with. Each gets the texts that `hybrid` reads, and stems them."""

import sqlite3
from collections.abc import Callable, Sequence
from types import SimpleNamespace
from typing import NamedTuple

from pipeline.errors import missing_extra
from pipeline.text.words import stem, words_of

DEPTH = 10
# How many times a title counts, beside the rest of the listing and the posts. One is chosen on
# the design queries, as is whether to read the posts at all.
SETTINGS = [(title, posts) for posts in (0, 1) for title in (1, 5, 25)]
Engine = Callable[[str], list[str]]  # From a query to the best products' ids.


class Document(NamedTuple):
    asin: str
    title: str
    listing: str
    posts: str


def fts5(documents: Sequence[Document]) -> dict[tuple[int, int], Engine]:
    """The products with all of the words come first, and then those with any."""
    database = sqlite3.connect(":memory:")
    database.execute(
        "CREATE VIRTUAL TABLE texts USING fts5(asin UNINDEXED, title, listing, posts, "
        "tokenize = 'porter unicode61 remove_diacritics 2')"
    )
    database.executemany("INSERT INTO texts VALUES (?, ?, ?, ?)", documents)

    def engine(title: int, posts: int) -> Engine:
        columns = "{title listing posts}" if posts else "{title listing}"
        sql = f"SELECT asin FROM texts(?) ORDER BY bm25(texts, 0, {title}, 1, 1) LIMIT {DEPTH}"

        def search(query: str) -> list[str]:
            words = [f'"{word}"' for word in words_of(query)]
            asked = (f"{columns}: ({joint.join(words)})" for joint in (" AND ", " OR "))
            found = (asin for each in asked for (asin,) in database.execute(sql, [each]))
            return list(dict.fromkeys(found))[:DEPTH]

        return search

    return {setting: engine(*setting) for setting in SETTINGS}


def bm25s(documents: Sequence[Document]) -> dict[tuple[int, int], Engine]:
    """With its own tokeniser and stop words, but keeping lone digits."""
    try:
        from bm25s import BM25, tokenize
    except ModuleNotFoundError as error:
        raise missing_extra("the benchmark of typed queries", "bm25s", "search") from error

    def tokens(texts: Sequence[str]) -> list[list[str]]:
        stemmer = SimpleNamespace(stemWords=lambda words: list(map(stem, words)))
        return tokenize(
            list(texts),
            token_pattern=r"\w+",
            stemmer=stemmer,
            return_ids=False,
            show_progress=False,
        )

    asins, *fields = zip(*documents, strict=True)
    tokenised = list(zip(*map(tokens, fields), strict=True))

    def engine(title: int, posts: int) -> Engine:
        index = BM25()
        texts = [one * title + listing + more * posts for one, listing, more in tokenised]
        index.index(texts, show_progress=False)

        def search(query: str) -> list[str]:
            depth = min(DEPTH, len(asins))
            (places,), (scores,) = index.retrieve(tokens([query]), k=depth, show_progress=False)
            return [asins[place] for place in places[scores > 0]]

        return search

    return {setting: engine(*setting) for setting in SETTINGS}


PEERS = {"fts5": fts5, "bm25s": bm25s}
