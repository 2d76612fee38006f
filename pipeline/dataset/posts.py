"""The join: every text that some example needs, screened for leaks, and nothing else."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, repeat, starmap
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from pipeline.dataset.answers import text_key
from pipeline.dataset.leaks import LeakGuard, Post
from pipeline.dataset.shards import POSTS, PRODUCT, USER, shard_of, write_sharded
from pipeline.dataset.visibility import LAST_DAY, UNMARKED, mark_of
from pipeline.parallel import parallel_map
from pipeline.post_sources import Source, listing_texts
from pipeline.progress import progress
from pipeline.rows import rows_of, table_from_rows

MIN_SHARDS, MAX_SHARDS = 16, 128  # More would swell the Parquet footer, which each worker reads.
REVIEW_BYTES_PER_SHARD = 32 * 2**20
Owned = tuple[str, Source, Post]  # With the product or user whose collection it joins.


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
    with pq.ParquetFile(reviews) as file:
        for group in range(file.num_row_groups):
            table = file.read_row_group(group, ["asin", "parent_asin"])
            variants = table.filter(pc.not_equal(table["asin"], table["parent_asin"]))
            variants = variants.filter(pc.is_in(variants["asin"], wanted))
            columns = variants.to_pydict()
            parents.update(zip(columns["asin"], columns["parent_asin"], strict=True))
    return asins.map(lambda asin: parents.get(asin, asin))


class PostGatherer:
    def __init__(
        self, examples: pd.DataFrame, guard: LeakGuard, reviews: Path, further: Path | None
    ) -> None:
        """`further` reviews, from other categories, count only as history."""
        self._guard, self._reviews = guard, reviews
        self._products = pa.array(examples["parent_asin"].unique().tolist(), pa.string())
        self._users = pa.array(examples["user_id"].dropna().unique().tolist(), pa.string())
        answered = rows_of(examples, "parent_asin", "user_id")
        self._answered = {(PRODUCT + product, user) for product, user in answered}
        metadata = pq.read_metadata(reviews)
        groups = range(metadata.num_row_groups)
        size = sum(metadata.row_group(group).total_byte_size for group in groups)
        self._groups = [(reviews, group) for group in groups]
        if further:
            self._groups += zip(repeat(further), range(pq.read_metadata(further).num_row_groups))
        self._shards = min(MAX_SHARDS, max(MIN_SHARDS, size // REVIEW_BYTES_PER_SHARD))

    def write(
        self, products: Path, qa_posts: Iterable[tuple[str, Post]], destination: Path
    ) -> Screening:
        """`qa_posts` come with their owners."""
        owners = {USER + user for user in self._users.to_pylist()}
        owners |= {PRODUCT + product for product in self._products.to_pylist()}
        wanted = ((owner, Source.ANSWER, post) for owner, post in qa_posts if owner in owners)
        first, screening = self._screen(chain(self._metadata(products), wanted))

        def tables() -> Iterator[pa.Table]:
            yield first
            screened = parallel_map(self._screen_reviews, self._groups)
            for table, found in progress("join", len(self._groups), "block", iterable=screened):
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

    def _screen_reviews(self, place: tuple[Path, int]) -> tuple[pa.Table, Screening]:
        path, group = place
        with pq.ParquetFile(path) as file:
            table = file.read_row_group(group, ["text", "user_id", "day", "parent_asin"])
        table = table.set_column(table.column_names.index("day"), "day", table["day"].cast("int32"))
        joins = [(PRODUCT, "parent_asin", self._products)] if path == self._reviews else []
        owned: list[Owned] = []
        for kind, key, wanted in [*joins, (USER, "user_id", self._users)]:
            rows = table.filter(pc.is_in(table[key], wanted))
            owners = [kind + name for name in rows[key].to_pylist()]
            posts = starmap(Post, rows_of(rows, "text", "user_id", "day", "parent_asin"))
            owned += zip(owners, repeat(Source.REVIEW), posts)
        return self._screen(owned)

    def _screen(self, owned: Iterable[Owned]) -> tuple[pa.Table, Screening]:
        screening, rows = Screening(), []
        for owner, source, post in owned:
            key = text_key(post.text)
            if self._guard.withholds(post, key):
                screening.withheld += 1
                continue
            # Among a product's posts, only a copy of an answer about that product needs hiding.
            is_own = owner.startswith(USER) or (owner, post.author) in self._answered
            copied = self._guard.copied_by(key, post.author) if is_own else ()
            wording = mark_of(post.author, key) if copied else UNMARKED
            for answer in copied:
                screening.copies[post.author, answer].add(wording)
            thread = mark_of(post.question_key) if post.question_key else UNMARKED
            day = LAST_DAY if post.day is None else int(post.day)
            shard = shard_of(owner, self._shards)
            product = mark_of(post.product) if owner.startswith(USER) else UNMARKED
            rows.append((shard, owner, wording, thread, day, product, source, post.in_full()))
        return table_from_rows(rows, POSTS), screening
