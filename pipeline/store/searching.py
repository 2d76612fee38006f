"""Searching a store with `hybrid`. It has the default weights, and no DREM-HGN."""

from pathlib import Path

import numpy as np

from pipeline.errors import PageqaError
from pipeline.layout import STORE_POSTS
from pipeline.post_sources import Source
from pipeline.search.benchmark.ragged import NONE, Ragged
from pipeline.search.hybrid.finder import find
from pipeline.search.hybrid.ranker import Hybrid
from pipeline.search.hybrid.shop import Listed, Shop
from pipeline.search.results import Results
from pipeline.search.text.index import WordIndex
from pipeline.serving.database import ReadOnlyDatabase
from pipeline.store.schema import FIRST_WITH_SEARCH


class StoreFinder:
    def __init__(self, folder: Path) -> None:
        self._select = ReadOnlyDatabase(folder / STORE_POSTS).select
        if self._select("PRAGMA user_version")[0][0] < FIRST_WITH_SEARCH:
            raise PageqaError(
                f"{folder} was made before stores could be searched. Run `pageqa index` on it "
                "once: it needs no --source."
            )
        self._loaded: tuple[str, Hybrid] | None = None

    def __call__(self, query: str, user: str | None, top: int) -> Results:
        self._select("BEGIN")  # So that the index cannot change under the list of products.
        try:
            ((revision,),) = self._select("SELECT value FROM settings WHERE name = 'revision'")
            if not self._loaded or self._loaded[0] != revision:
                self._loaded = revision, self._load()
            return find(self._loaded[1], query, user, top)
        finally:
            self._select("ROLLBACK")

    def _load(self) -> Hybrid:
        rows = self._select(
            "SELECT number, parent, asin, title, brand, category "
            "FROM products JOIN listings USING (asin) ORDER BY asin"
        )
        parents = {parent for _, parent, *_ in rows}
        products = [
            Listed(asin, title, brand, category.splitlines() if category else [])
            for _, _, asin, title, brand, category in rows
            if asin in parents
        ]
        by_asin = {product.asin: place for place, product in enumerate(products)}
        by_asin = {asin: by_asin[parent] for _, parent, asin, *_ in rows}
        numbers = [number for number, *_ in rows]
        places = np.zeros(max(numbers, default=0) + 1, int)
        places[numbers] = list(by_asin.values())
        return Hybrid(self._shop(products, by_asin), WordIndex(self._select, places, len(products)))

    def _shop(self, products: list[Listed], places: dict[str, int]) -> Shop:
        purchases = self._select(
            f"SELECT user, product FROM posts WHERE source = '{Source.REVIEW}' "
            "UNION ALL SELECT user, product FROM orders"
        )
        known = [purchase for purchase in purchases if purchase[1] in places]
        users: dict[str, int] = {}
        buyers = np.array(
            [users.setdefault(user, len(users)) if user else NONE for user, _ in known], int
        )
        items, count = np.array([places[asin] for _, asin in known], int), len(products)
        # A user's purchase counts once. A review without a user counts only as a sale.
        named = np.divmod(np.unique((buyers * count + items)[buyers != NONE]), max(1, count))
        sales = np.bincount(np.concatenate([named[1], items[buyers == NONE]]), minlength=count)
        bought = Ragged.grouped(*named, len(users))
        return Shop(products, sales, users, bought, bought, related=Ragged.of([()] * count))
