"""How like a user's purchases each product is, in the graph of purchases, brands and links."""

from threading import Thread
from typing import Protocol

import numpy as np
import pyarrow as pa
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from pipeline.search.benchmark.ragged import Ids, Ragged
from pipeline.search.hybrid.shop import Shop
from pipeline.search.runs import Scores

CIRCLES, POWER_STEPS = 32, 10
DAMPING = 3  # Added to each count of purchases, or a few isolated buyers would make a circle.


class PersonalSignal(Protocol):
    def total(self, query: str, purchases: Ids) -> Scores:
        """For every product."""

    def parts(self, query: str, purchases: Ids, products: Ids) -> Scores:
        """[purchases, products]: what each purchase adds for each product."""


class Likeness:
    """That of a purchase and a product is the dot product of a row of each matrix."""

    def __init__(
        self, purchases: sparse.csr_array, products: sparse.csr_array, by_trait: sparse.csr_array
    ) -> None:
        """`by_trait` is `products` transposed."""
        self._purchases, self._products, self._by_trait = purchases, products, by_trait

    @classmethod
    def cosine(cls, traits: sparse.sparray) -> "Likeness":
        units = traits.tocsr(copy=True)
        lengths = np.sqrt(units.power(2) @ np.ones(units.shape[1], np.float32)).clip(1e-9)
        units.data /= lengths.repeat(np.diff(units.indptr))
        return cls(units, units, units.T.tocsr())

    def total(self, query: str, purchases: Ids) -> Scores:
        """The root of the sum, as the first related purchase says more than the tenth."""
        rows = self._purchases[purchases]
        traits, places = np.unique(rows.indices, return_inverse=True)
        weights = np.bincount(places, rows.data, len(traits)).astype(np.float32)
        return np.sqrt(weights @ self._by_trait[traits])

    def parts(self, query: str, purchases: Ids, products: Ids) -> Scores:
        return (self._purchases[purchases] @ self._products[products].T).toarray()


class Circles:
    """Products that the same kind of shopper buys, though no one person may have bought both.

    Their vectors are the leading singular vectors of the matrix of purchases. Those take seconds
    to find in a large shop. So after an update the `earlier` ones serve, until a thread has them.
    """

    def __init__(self, shop: Shop, earlier: Scores | None = None) -> None:
        self._shop, self.latest, self._has_begun = shop, earlier, False

    def total(self, query: str, purchases: Ids) -> Scores:
        vectors = self._vectors()
        return vectors @ vectors[purchases].mean(0)

    def parts(self, query: str, purchases: Ids, products: Ids) -> Scores:
        vectors = self._vectors()
        return vectors[purchases] @ vectors[products].T / len(purchases)

    def _vectors(self) -> Scores:
        if self.latest is None:
            self.latest = self._find()
        elif not self._has_begun:
            Thread(target=self._find, name="circles").start()
        self._has_begun = True
        return self.latest

    def _find(self) -> Scores:
        bought = marks(self._shop.bought, len(self._shop.products))
        vectors = np.zeros((bought.shape[1], CIRCLES), np.float32)
        users, products = _largest_component(bought)
        if min(len(users), len(products)) > 2 * CIRCLES:  # Fewer are all circles of their own.
            from sklearn.utils.extmath import randomized_svd  # Slow to import, and seldom needed.

            bought = bought[users][:, products]
            by_user, by_product = ((bought.sum(axis) + DAMPING) ** -0.5 for axis in (1, 0))
            scaled = bought.multiply(by_user[:, None]).multiply(by_product).tocsr()
            _, _, rows = randomized_svd(scaled, 1 + CIRCLES, n_iter=POWER_STEPS, random_state=0)
            found = rows[1:].T  # The first is only popularity.
            vectors[products] = found / np.linalg.norm(found, axis=1)[:, None].clip(1e-9)
        self.latest = vectors
        return vectors


def _largest_component(bought: sparse.csr_array) -> tuple[Ids, Ids]:
    """Its users and products. Between products that no chain of buyers joins, a cosine is noise."""
    users = np.flatnonzero(bought.sum(1) > 1)
    links = bought[users]
    _, labels = connected_components(sparse.block_array([[None, links], [links.T, None]]))
    inside = labels == np.bincount(labels, minlength=1).argmax()
    return users[inside[: len(users)]], np.flatnonzero(inside[len(users) :])


def graph_signals(shop: Shop, circles: Circles) -> dict[str, PersonalSignal]:
    count = len(shop.products)
    _, brands = named_marks(shop.products.field("brand"))
    _, categories = named_marks(shop.products.field("categories"))
    categories.data *= rarity(categories)[categories.indices]
    signals: dict[str, PersonalSignal] = {
        "same_buyers": Likeness.cosine(marks(shop.bought, count).T),
        "same_circle": circles,
    }
    if len(shop.related.values):  # A store has none.
        related = marks(shop.related, count)
        links, itself = related[:, :count], sparse.eye_array(count, dtype=np.float32, format="csr")
        both_ways = links.maximum(links.T)
        signals["linked"] = Likeness(itself, both_ways, both_ways)
        signals["same_links"] = Likeness.cosine(related)
    return signals | {
        "same_brand": Likeness.cosine(brands),
        "same_category": Likeness.cosine(categories),
    }


def marks(rows: Ragged, least_width: int) -> sparse.csr_array:
    width = max(least_width, rows.values.max(initial=-1) + 1)
    parts = np.ones(len(rows.values), np.float32), rows.values.copy(), rows.starts.copy()
    matrix = sparse.csr_array(parts, shape=(len(rows), width))
    matrix.sum_duplicates()
    matrix.data[:] = 1
    return matrix


def named_marks(rows: pa.Array) -> tuple[dict[str, int], sparse.csr_array]:
    """Each name's column, whatever its case, and the matrix. A row has a list, a name or none."""
    if pa.types.is_list(rows.type):
        names, lengths = rows.flatten(), rows.value_lengths()
    else:
        names, lengths = rows.drop_null(), rows.is_valid().cast(pa.int32())
    distinct = names.dictionary_encode()
    ids: dict[str, int] = {}
    folded = [ids.setdefault(name.casefold(), len(ids)) for name in distinct.dictionary.to_pylist()]
    numbered = Ragged(np.array(folded, np.int32)[distinct.indices.to_numpy()], lengths.to_numpy())
    return ids, marks(numbered, len(ids))


def rarity(matrix: sparse.csr_array) -> Scores:
    """Each column's idf. One that every row has says nothing."""
    return np.log(max(1, matrix.shape[0]) / matrix.sum(0).clip(1), dtype=np.float32)
