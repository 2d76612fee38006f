"""How like a user's purchases each product is, in the graph of purchases, brands and links."""

from threading import Thread
from typing import NamedTuple, Protocol

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from pipeline.search.benchmark.ragged import NONE, Ids
from pipeline.search.hybrid.shop import Shop, marks, named_marks
from pipeline.search.runs import Scores
from pipeline.search.text.index import ranges

CIRCLES, SPARE_VECTORS, POWER_STEPS = 32, 10, 10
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
        """It scales `traits` in place."""
        listed = traits.tocoo(copy=False)
        lengths = np.sqrt(np.bincount(listed.row, np.square(listed.data))).astype(np.float32)
        traits.data /= lengths.take(listed.row)
        units = traits.tocsr()
        return cls(units, units, traits.T.tocsr())

    def total(self, query: str, purchases: Ids) -> Scores:
        """The root of the sum, as the first related purchase says more than the tenth."""
        _, traits, values = _entries(self._purchases, purchases)
        traits, places = np.unique(traits, return_inverse=True)
        weights = np.bincount(places, values, len(traits)).astype(np.float32)
        return np.sqrt(weights @ self._by_trait[traits])

    def parts(self, query: str, purchases: Ids, products: Ids) -> Scores:
        """By the traits that they share, as SciPy would make a row for every other trait."""
        rows, traits, values = _entries(self._purchases, purchases)
        order = np.argsort(traits)
        columns, theirs, their_values = _entries(self._products, products)
        firsts, ends = (traits[order].searchsorted(theirs, side) for side in ("left", "right"))
        own, other = order[ranges(firsts, ends)], np.arange(len(theirs)).repeat(ends - firsts)
        grid = np.zeros((len(purchases), len(products)), np.float32)
        np.add.at(grid, (rows[own], columns[other]), values[own] * their_values[other])
        return grid


def _entries(matrix: sparse.csr_array, rows: Ids) -> tuple[Ids, Ids, Scores]:
    """For each value in these rows: its row's index in `rows`, its column, and itself."""
    starts, ends = matrix.indptr[rows], matrix.indptr[rows + 1]
    places = ranges(starts, ends)
    return np.arange(len(rows)).repeat(ends - starts), matrix.indices[places], matrix.data[places]


class Vectors(NamedTuple):
    table: Scores  # Its last row is 0.
    rows: Ids  # By product. `NONE` is that last row.

    def of(self, products: Ids) -> Scores:
        return self.table[self.rows[products]]


class Circles:
    """Products that the same kind of shopper buys, though no one person may have bought both.

    Their vectors are the leading singular vectors of the matrix of purchases. Those take seconds
    to find in a large shop. So after an update the `earlier` ones serve, until a thread has them.
    """

    def __init__(self, shop: Shop, earlier: Vectors | None = None) -> None:
        self._shop, self.latest, self._has_begun = shop, earlier, False

    def total(self, query: str, purchases: Ids) -> Scores:
        vectors = self._vectors()
        return (vectors.table @ vectors.of(purchases).mean(0)).take(vectors.rows)

    def parts(self, query: str, purchases: Ids, products: Ids) -> Scores:
        vectors = self._vectors()
        return vectors.of(purchases) @ vectors.of(products).T / len(purchases)

    def _vectors(self) -> Vectors:
        if self.latest is None:
            self.latest = self._find()
        elif not self._has_begun:
            Thread(target=self._find, name="circles").start()
        self._has_begun = True
        return self.latest

    def _find(self) -> Vectors:
        bought = marks(self._shop.bought, len(self._shop.products))
        table, rows = np.zeros((1, CIRCLES), np.float32), np.full(bought.shape[1], NONE)
        users, products = _largest_component(bought)
        if min(len(users), len(products)) > 2 * CIRCLES:  # Fewer are all circles of their own.
            bought = bought[users][:, products]
            by_user, by_product = ((bought.sum(axis) + DAMPING) ** -0.5 for axis in (1, 0))
            scaled = bought.multiply(by_user[:, None]).multiply(by_product).tocsr()
            found = _singular_vectors(scaled, 1 + CIRCLES)[:, 1:]  # The first is only popularity.
            found /= np.linalg.norm(found, axis=1)[:, None].clip(1e-9)
            table = np.ascontiguousarray(np.concatenate([found, table]), np.float32)
            rows[products] = np.arange(len(products))
        self.latest = Vectors(table, rows)
        return self.latest


def _singular_vectors(matrix: sparse.csr_array, count: int) -> Scores:
    """The leading right ones, as columns, by subspace iteration (Halko et al., 2011).

    scikit-learn's holds Python's lock for up to 160 ms at a time, while searches wait.
    """
    is_wide = matrix.shape[0] < matrix.shape[1]
    tall = matrix.T if is_wide else matrix
    basis: Scores = np.random.RandomState(0).normal(size=(tall.shape[1], count + SPARE_VECTORS))
    for _ in range(POWER_STEPS):
        basis = _orthonormal(tall.T @ (tall @ basis))[0]
    left = _orthonormal(tall @ basis)[0]
    right, rotation = _orthonormal(tall.T @ left)
    return (left @ rotation if is_wide else right)[:, :count]


def _orthonormal(columns: Scores) -> tuple[Scores, Scores]:
    """Their left and right singular vectors, the leading first."""
    squares, rotation = np.linalg.eigh(columns.T @ columns)
    squares, rotation = squares[::-1], rotation[:, ::-1]
    is_real = squares > 1e-12 * squares[0]  # The matrix may have a lower rank.
    return columns @ (rotation * is_real / np.sqrt(squares.clip(1e-30))), rotation * is_real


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
    categories = shop.categories[1].copy()
    categories.data *= rarity(categories)[categories.indices]
    categories.eliminate_zeros()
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


def rarity(matrix: sparse.csr_array) -> Scores:
    """Each column's idf. One that every row has says nothing."""
    return np.log(max(1, matrix.shape[0]) / matrix.sum(0).clip(1), dtype=np.float32)
