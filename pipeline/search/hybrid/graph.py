"""How like a user's purchases each product is, in the graph of purchases, brands and links."""

from collections.abc import Iterable
from typing import Protocol

import numpy as np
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

    def __init__(self, purchases: sparse.csr_array, products: sparse.csr_array) -> None:
        self._purchases, self._products = purchases, products
        self._by_trait = products.T.tocsr()

    @classmethod
    def cosine(cls, traits: sparse.csr_array) -> "Likeness":
        lengths = np.sqrt(traits.power(2).sum(1)).clip(1e-9)
        units = traits.multiply(1 / lengths[:, None]).tocsr()
        return cls(units, units)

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

    Their vectors are the leading singular vectors of the matrix of purchases.
    """

    def __init__(self, bought: sparse.csr_array) -> None:
        """`bought` is [users, products]."""
        self._vectors = np.zeros((bought.shape[1], CIRCLES), np.float32)
        users, products = _largest_component(bought)
        if min(len(users), len(products)) <= 2 * CIRCLES:  # So few are all circles of their own.
            return
        from sklearn.utils.extmath import randomized_svd  # Slow to import, and often not needed.

        bought = bought[users][:, products]
        by_user, by_product = ((bought.sum(axis) + DAMPING) ** -0.5 for axis in (1, 0))
        scaled = bought.multiply(by_user[:, None]).multiply(by_product).tocsr()
        _, _, rows = randomized_svd(scaled, 1 + CIRCLES, n_iter=POWER_STEPS, random_state=0)
        vectors = rows[1:].T  # The first is only popularity.
        self._vectors[products] = vectors / np.linalg.norm(vectors, axis=1)[:, None].clip(1e-9)

    def total(self, query: str, purchases: Ids) -> Scores:
        return self._vectors @ self._vectors[purchases].mean(0)

    def parts(self, query: str, purchases: Ids, products: Ids) -> Scores:
        return self._vectors[purchases] @ self._vectors[products].T / len(purchases)


def _largest_component(bought: sparse.csr_array) -> tuple[Ids, Ids]:
    """Its users and products. Between products that no chain of buyers joins, a cosine is noise."""
    users = np.flatnonzero(bought.sum(1) > 1)
    links = bought[users]
    _, labels = connected_components(sparse.block_array([[None, links], [links.T, None]]))
    inside = labels == np.bincount(labels, minlength=1).argmax()
    return users[inside[: len(users)]], np.flatnonzero(inside[len(users) :])


def graph_signals(shop: Shop) -> dict[str, PersonalSignal]:
    count = len(shop.products)
    bought, related = marks(shop.bought, count), marks(shop.related, count)
    links, itself = related[:, :count], sparse.eye_array(count, dtype=np.float32, format="csr")
    _, brands = named_marks([each.brand] if each.brand else [] for each in shop.products)
    _, categories = named_marks(each.categories for each in shop.products)
    return {
        "same_buyers": Likeness.cosine(bought.T.tocsr()),
        "same_circle": Circles(bought),
        "linked": Likeness(itself, links.maximum(links.T)),
        "same_links": Likeness.cosine(related),
        "same_brand": Likeness.cosine(brands),
        "same_category": Likeness.cosine(categories.multiply(rarity(categories)).tocsr()),
    }


def marks(rows: Ragged, least_width: int) -> sparse.csr_array:
    width = max(least_width, rows.values.max(initial=-1) + 1)
    parts = np.ones(len(rows.values), np.float32), rows.values.copy(), rows.starts.copy()
    matrix = sparse.csr_array(parts, shape=(len(rows), width))
    matrix.sum_duplicates()
    return matrix.sign()


def named_marks(rows: Iterable[Iterable[str]]) -> tuple[dict[str, int], sparse.csr_array]:
    """Each name's column, whatever its case, and the matrix."""
    ids: dict[str, int] = {}
    numbered = Ragged.of(
        [ids.setdefault(name.casefold(), len(ids)) for name in row] for row in rows
    )
    return ids, marks(numbered, len(ids))


def rarity(matrix: sparse.csr_array) -> Scores:
    """Each column's idf. One that every row has says nothing."""
    return np.log(max(1, matrix.shape[0]) / matrix.sum(0).clip(1), dtype=np.float32)
