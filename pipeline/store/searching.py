"""Searching a store with `hybrid`. It has the default weights, and no DREM-HGN."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np

from pipeline.errors import PageqaError, require_known_version
from pipeline.facts import Source
from pipeline.io.sqlite import ReadOnlyDatabase
from pipeline.layout import STORE_POSTS
from pipeline.search.benchmark.ragged import NONE, Ids
from pipeline.search.hybrid.finder import find
from pipeline.search.hybrid.graph import Circles, Vectors
from pipeline.search.hybrid.meaning import Meaning, encoder_at_hand
from pipeline.search.hybrid.ranker import Hybrid
from pipeline.search.hybrid.shop import Shop
from pipeline.search.results import Results
from pipeline.search.text.index import WordIndex
from pipeline.search.text.names import Names
from pipeline.search.text.spellings import Synonyms
from pipeline.search.text.terms import POSTS, Field
from pipeline.search.typed.peers import Document
from pipeline.store.ids import stored_user
from pipeline.store.schema import FIRST_WITH_ARRAYS, FIRST_WITH_SEARCH, STORE_VERSION
from pipeline.store.search_arrays import read_arrays, shop_of
from pipeline.store.search_index import FIELDS, POST_TEXT

DESCRIBED_WORDS = 40


class StoreFinder:
    def __init__(self, folder: Path, uses_meaning: bool = True) -> None:
        self._folder, self._database = folder, ReadOnlyDatabase(folder / STORE_POSTS)
        self._select, self._uses_meaning = self._database.select, uses_meaning
        self._loaded: tuple[str, Hybrid] | None = None
        self._places: Ids = np.zeros(0, int)  # By a product's number, which outlasts updates.

    def __call__(self, query: str, user: str | None, top: int) -> Results:
        with self.current() as hybrid:
            is_known = not isinstance(user, str) or hybrid.shop.user_id(user) != NONE
            return find(hybrid, query, user if is_known else stored_user(user), top)

    @contextmanager
    def current(self) -> Iterator[Hybrid]:
        with self._database.transaction():  # Or the index could change under the list of products.
            ((version,),) = self._select("PRAGMA user_version")
            require_known_version(version, STORE_VERSION, self._folder)
            if version < FIRST_WITH_SEARCH:
                raise PageqaError(
                    f"{self._folder} was made before stores could be searched. Run `pageqa index` "
                    "on it once: it needs no --source."
                )
            ((revision,),) = self._select("SELECT value FROM settings WHERE name = 'revision'")
            if not self._loaded or self._loaded[0] != revision:
                self._loaded = revision, self._load(version)
            yield self._loaded[1]

    def warm_up(self) -> None:
        """Do now what the first searches would otherwise wait for."""
        with self.current() as hybrid:
            for signal in hybrid.personal.values() if len(hybrid.shop.users) else ():
                signal.total("", hybrid.shop.bought[0])
        if self._uses_meaning and (encoder := encoder_at_hand()):
            encoder.neighbours("search")
            encoder.vectors(["search"])

    def _load(self, version: int) -> Hybrid:
        arrays = read_arrays(self._select)
        shop, names = shop_of(arrays), Names(arrays)
        circles = Circles(shop, self._earlier_circles(arrays["numbers"].to_numpy()))
        self._places = arrays["places"].to_numpy()
        index = WordIndex(self._select, self._places, len(shop.products))
        pairs = self._select("SELECT * FROM synonyms") if version >= FIRST_WITH_ARRAYS else []
        meaning = Meaning(names, partial(self._describe, shop)) if self._uses_meaning else None
        return Hybrid(
            shop, index, names, synonyms=Synonyms(pairs), meaning=meaning, circles=circles
        )

    def _earlier_circles(self, numbers: Ids) -> Vectors | None:
        """For the products of these numbers. A new one has zeros."""
        if not self._loaded or not (vectors := self._loaded[1].circles.latest):
            return None
        places = np.append(self._places, NONE).take(numbers, mode="clip")
        return vectors._replace(rows=np.append(vectors.rows, NONE)[places])

    def _describe(self, shop: Shop, place: int) -> str:
        """By its title, as more words would take the encoder several times as long."""
        asin, title, _, _ = shop.listed(place)
        query = "SELECT text FROM posts WHERE (product, source) = (?, ?) ORDER BY row LIMIT 1"
        text = title or "".join(text for (text,) in self._select(query, asin, Source.DESCRIPTION))
        return " ".join(text.split()[:DESCRIBED_WORDS])


def documents_of(folder: Path) -> list[Document]:
    """All that search reads of each product, for another engine to index."""
    texts = f"SELECT coalesce(group_concat({POST_TEXT.format('')}, ' '), '') FROM posts"
    sources = (
        tuple(str(source) for source, field in FIELDS.items() if field in fields)
        for fields in ([Field.DESCRIPTION], POSTS)
    )
    described, posted = (f"({texts} WHERE product = asin AND source IN {each})" for each in sources)
    rows = ReadOnlyDatabase(folder / STORE_POSTS).select(
        f"""SELECT asin, coalesce(title, ''), printf('%s %s %s', brand, category, {described}),
        {posted} FROM products JOIN listings USING (asin) ORDER BY number"""
    )
    return list(map(Document._make, rows))
