"""The join: every text that some example needs, screened for leaks, and nothing else."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, repeat
from pathlib import Path
from typing import NamedTuple

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from pipeline.corpus.posts import listings_in, reviews_in, with_dates
from pipeline.dataset.answers import text_key
from pipeline.dataset.leaks import LeakGuard
from pipeline.dataset.shards import POSTS, PRODUCT, USER, shard_of, write_sharded
from pipeline.dataset.visibility import UNMARKED, day_of
from pipeline.facts import Fact, digest
from pipeline.io.arrow import row_groups, rows_of, table_from_rows
from pipeline.runtime.parallel import parallel_map
from pipeline.runtime.progress import progress

MIN_SHARDS, MAX_SHARDS = 16, 128  # More would swell the Parquet footer, which each worker reads.
REVIEW_BYTES_PER_SHARD = 32 * 2**20


class Owned(NamedTuple):
    owner: str  # The product or the user whose collection the post joins.
    post: Fact
    parent: str | None = None  # Of the product that it is about.
    question_key: str | None = None  # Of the question that it asks or answers.


class Screening:
    """What the leak guard found."""

    def __init__(self) -> None:
        # By an example's author and answer: the wordings of the posts that copy it.
        self.copies: dict[tuple[str | None, str], set[int]] = defaultdict(set)
        self.withheld = 0

    def merge(self, other: "Screening") -> None:
        for answer, wordings in other.copies.items():
            self.copies[answer] |= wordings
        self.withheld += other.withheld


def product_parents(asins: pd.Series, reviews: Path) -> pd.Series:
    """The parent of each asin, under which the 2023 release files its reviews and metadata."""
    wanted = pa.array(asins.unique().tolist(), pa.string())
    parents: dict[str, str] = {}
    for table in row_groups(reviews, ["asin", "parent_asin"]):
        variants = table.filter(pc.not_equal(table["asin"], table["parent_asin"]))
        variants = variants.filter(pc.is_in(variants["asin"], wanted))
        parents.update(rows_of(variants, "asin", "parent_asin"))
    return asins.map(lambda asin: parents.get(asin, asin))


def read_products(path: Path, asins: pd.Series) -> pa.Table:
    wanted = pa.array(asins.unique().tolist(), pa.string())
    found = [table.filter(pc.is_in(table["asin"], wanted)) for table in row_groups(path)]
    return pa.concat_tables([table_from_rows([], pq.read_schema(path)), *found])


class PostGatherer:
    def __init__(
        self, examples: pd.DataFrame, guard: LeakGuard, reviews: Path, others: Path | None
    ) -> None:
        """`others`, the reviews of other categories, count only as history."""
        self._guard, self._reviews = guard, reviews
        self._products = pa.array(examples["parent_asin"].unique().tolist(), pa.string())
        self._users = pa.array(examples["user_id"].dropna().unique().tolist(), pa.string())
        answered = rows_of(examples, "parent_asin", "user_id")
        self._answered = {(PRODUCT + product, user) for product, user in answered}
        metadata = pq.read_metadata(reviews)
        groups = range(metadata.num_row_groups)
        size = sum(metadata.row_group(group).total_byte_size for group in groups)
        self._groups = [(reviews, group) for group in groups]
        if others:
            self._groups += zip(repeat(others), range(pq.read_metadata(others).num_row_groups))
        self._shards = min(MAX_SHARDS, max(MIN_SHARDS, size // REVIEW_BYTES_PER_SHARD))

    def write(self, products: pa.Table, qa_posts: Iterable[Owned], destination: Path) -> Screening:
        owners = {USER + user for user in self._users.to_pylist()}
        owners |= {PRODUCT + product for product in self._products.to_pylist()}
        wanted = (each for each in chain(_listings(products), qa_posts) if each.owner in owners)
        first, screening = self._screen(wanted)

        def tables() -> Iterator[pa.Table]:
            yield first
            screened = parallel_map(self._screen_reviews, self._groups)
            for table, found in progress("join", len(self._groups), "block", iterable=screened):
                screening.merge(found)
                yield table

        write_sharded(tables(), destination)
        return screening

    def _screen_reviews(self, place: tuple[Path, int]) -> tuple[pa.Table, Screening]:
        path, group = place
        with pq.ParquetFile(path) as file:
            table = file.read_row_group(group)
        joins = [(PRODUCT, "parent_asin", self._products)] if path == self._reviews else []
        owned: list[Owned] = []
        for kind, key, wanted in [*joins, (USER, "user_id", self._users)]:
            rows = with_dates(table.filter(pc.is_in(table[key], wanted)))
            owners = [kind + name for name in rows[key].to_pylist()]
            owned += map(Owned, owners, reviews_in(rows), rows["parent_asin"].to_pylist())
        return self._screen(owned)

    def _screen(self, owned: Iterable[Owned]) -> tuple[pa.Table, Screening]:
        screening, rows = Screening(), []
        for owner, post, parent, question_key in owned:
            is_history = owner.startswith(USER)
            post = post.as_history() if is_history else post.as_citable()
            key, author = text_key(post.text), post.user_id
            if self._guard.withholds(post, key, question_key, is_history):
                screening.withheld += 1
                continue
            # Among a product's posts, only a copy of an answer about that product needs hiding.
            is_own = is_history or (owner, author) in self._answered
            copied = self._guard.copied_by(key, author) if is_own else ()
            wording = digest(author, key) if copied else UNMARKED
            for answer in copied:
                screening.copies[author, answer].add(wording)
            thread = digest(question_key) if question_key else UNMARKED
            product = digest(parent) if is_history else UNMARKED
            shard = shard_of(owner, self._shards)
            rows.append((shard, owner, wording, thread, day_of(post.date), product, *post))
        return table_from_rows(rows, POSTS), screening


def _listings(products: pa.Table) -> Iterator[Owned]:
    """A product may have several rows, alike in most of their text."""
    distinct: dict[tuple[str | None, str], Fact] = {}
    for post in chain.from_iterable(listings_in(products)):
        distinct.setdefault((post.asin, post.text), post)
    return (Owned(f"{PRODUCT}{post.asin}", post) for post in distinct.values())
