"""The join: every text that some example needs, screened for leaks, and nothing else."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, repeat
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from pipeline.dataset.leaks import LeakGuard, Post
from pipeline.dataset.shards import POSTS, PRODUCT, USER, shard_of, write_sharded
from pipeline.parallel import parallel_map
from pipeline.post_sources import Source, listing_texts
from pipeline.progress import progress
from pipeline.rows import table_from_rows

MIN_SHARDS, MAX_SHARDS = 16, 128  # More would swell the Parquet footer, which each worker reads.
REVIEW_BYTES_PER_SHARD = 32 * 2**20
Owned = tuple[str, Source, Post]  # With the product or user whose collection it joins.


class Screening:
    """What the leak guard found."""

    def __init__(self) -> None:
        # Post ids, by kind of owner and row of the example.
        self.hidden: dict[tuple[str, int], list[int]] = defaultdict(list)
        self.kept_by_owner: Counter[str] = Counter()
        self.withheld = 0

    def merge(self, other: "Screening") -> None:
        for key, post_ids in other.hidden.items():
            self.hidden[key] += post_ids
        self.kept_by_owner.update(other.kept_by_owner)
        self.withheld += other.withheld


def product_parents(asins: pd.Series, reviews: Path) -> pd.Series:
    """The parent of each asin, under which the 2023 release files its reviews and metadata."""
    wanted = pa.array(asins.unique().tolist(), pa.string())
    parents: dict[str, str] = {}
    with pq.ParquetFile(reviews) as file:
        for group in range(file.num_row_groups):
            table = file.read_row_group(group, ["asin", "parent_asin"])
            variants = table.filter(pc.not_equal(table["asin"], table["parent_asin"]))
            variants = variants.filter(pc.is_in(variants["asin"], wanted))
            columns = variants.to_pydict()
            parents.update(zip(columns["asin"], columns["parent_asin"], strict=True))
    return asins.map(lambda asin: parents.get(asin, asin))


class PostGatherer:
    def __init__(self, examples: pd.DataFrame, guard: LeakGuard, reviews: Path) -> None:
        self._guard, self._reviews = guard, reviews
        self._products = pa.array(examples["parent_asin"].unique().tolist(), pa.string())
        self._users = pa.array(examples["user_id"].dropna().unique().tolist(), pa.string())
        metadata = pq.read_metadata(reviews)
        self._groups = metadata.num_row_groups
        size = sum(metadata.row_group(group).total_byte_size for group in range(self._groups))
        self._shards = min(MAX_SHARDS, max(MIN_SHARDS, size // REVIEW_BYTES_PER_SHARD))

    def write(
        self, products: Path, qa_posts: Iterable[tuple[str, Post]], destination: Path
    ) -> Screening:
        """`qa_posts` come with their owners."""
        owners = {USER + user for user in self._users.to_pylist()}
        owners |= {PRODUCT + product for product in self._products.to_pylist()}
        wanted = ((owner, Source.ANSWER, post) for owner, post in qa_posts if owner in owners)
        first, screening = self._screen(chain(self._metadata(products), wanted), first_id=0)

        def tables() -> Iterator[pa.Table]:
            yield first
            screened = parallel_map(self._screen_reviews, range(self._groups))
            for table, found in progress("join", self._groups, "block", iterable=screened):
                screening.merge(found)
                yield table

        write_sharded(tables(), destination)
        return screening

    def _metadata(self, products: Path) -> Iterator[Owned]:
        seen = set()  # A product may have several rows, alike in most of their text.
        with pq.ParquetFile(products) as file:
            for group in range(file.num_row_groups):
                table = file.read_row_group(group)
                for row in table.filter(pc.is_in(table["asin"], self._products)).to_pylist():
                    for source, text in listing_texts(
                        row["title"], row["description"], row["features"]
                    ):
                        if text and (row["asin"], text) not in seen:
                            seen.add((row["asin"], text))
                            yield PRODUCT + row["asin"], source, Post(text)

    def _screen_reviews(self, group: int) -> tuple[pa.Table, Screening]:
        with pq.ParquetFile(self._reviews) as file:
            table = file.read_row_group(group, ["parent_asin", "user_id", "day", "text"])
        owned: list[Owned] = []
        for kind, key, wanted in [
            (PRODUCT, "parent_asin", self._products),
            (USER, "user_id", self._users),
        ]:
            rows = table.filter(pc.is_in(table[key], wanted))
            owners = [kind + name for name in rows[key].to_pylist()]
            texts, authors = rows["text"].to_pylist(), rows["user_id"].to_pylist()
            days = rows["day"].cast(pa.int32()).to_pylist()
            owned += zip(owners, repeat(Source.REVIEW), map(Post, texts, authors, days))
        # Each row group has its own range of ids, so workers need not share a counter.
        return self._screen(owned, first_id=(group + 1) << 32)

    def _screen(self, owned: Iterable[Owned], first_id: int) -> tuple[pa.Table, Screening]:
        screening, rows = Screening(), []
        for post_id, (owner, source, post) in enumerate(owned, first_id):
            kind = USER if owner.startswith(USER) else PRODUCT
            hidden_from = self._guard.hidden_from(post, as_history=kind == USER)
            if hidden_from is None:
                screening.withheld += 1
                continue
            for row in hidden_from:
                screening.hidden[kind, row].append(post_id)
            screening.kept_by_owner[owner] += 1
            rows.append((shard_of(owner, self._shards), owner, post_id, source, post.in_full()))
        return table_from_rows(rows, POSTS), screening
