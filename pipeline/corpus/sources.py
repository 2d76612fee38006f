"""The kinds of raw file, and their names."""

from enum import StrEnum
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from pipeline.errors import PageqaError

if TYPE_CHECKING:  # So that a new param does not make `acquire` download again.
    from pipeline.corpus.params.source import ReleaseParams


class Kind(StrEnum):
    QA = "qa"
    REVIEWS = "reviews"
    META = "meta"
    ORDERS = "orders"  # Only a shop has these, and only search reads them.
    FAQ = "faq"  # A shop's own answers, which only a store reads.
    SYNONYMS = "synonyms"  # For a store's search.


CORPUS_KINDS = (Kind.QA, Kind.REVIEWS, Kind.META)
POST_KINDS = (Kind.QA, Kind.REVIEWS)
QA_PATH = "amazon/qa/icdm/QA_{}.json.gz"
REVIEW_PATHS = {  # By release, and whether 5-core.
    (2014, False): "amazon/categoryFiles/reviews_{}.json.gz",
    (2014, True): "amazon/categoryFiles/reviews_{}_5.json.gz",
    (2018, False): "amazon_v2/categoryFiles/{}.json.gz",
    (2018, True): "amazon_v2/categoryFilesSmall/{}_5.json.gz",
    (2023, False): "amazon_2023/raw/review_categories/{}.jsonl.gz",
}
META_PATHS = {
    2014: "amazon/categoryFiles/meta_{}.json.gz",
    2018: "amazon_v2/metaFiles2/meta_{}.json.gz",
    2023: "amazon_2023/raw/meta_categories/meta_{}.jsonl.gz",
}
PUBLISHED_READER = "amazon"  # Of files that are downloaded or generated.
TABLES_READER = "tables"  # Of a shop's own.
BENCHMARK_READER = "benchmark"  # Search reads its files, which are no posts.
SINGLE_ANSWER = "is a single-answer file, which has no user ids or votes. Get {} instead."
TABLE_NAMES = {
    Kind.QA: "answers",
    Kind.REVIEWS: "reviews",
    Kind.META: "products",
    Kind.ORDERS: "orders",
    Kind.FAQ: "faq",
    Kind.SYNONYMS: "synonyms",
}
SPLITS = ("train", "valid", "test")
BENCHMARK_NAMES = (
    *(f"{split}.qrels" for split in ("train", "test")),
    *(f"{names}.txt" for names in ("users", "product", "query_text")),
    *(f"{names}.txt" for names in ("brand", "category", "related_product")),
    *(f"{links}.txt" for links in ("brand_p_b", "category_p_c")),
    *(f"{links}_p_p.txt" for links in ("also_bought", "also_viewed", "bought_together")),
)


def is_url(source: str) -> bool:
    return source.lower().startswith(("http://", "https://"))


def published_path(kind: Kind, category: str, data: "ReleaseParams") -> PurePosixPath:
    """The file's path below the base URL."""
    if (data.release, data.five_core) not in REVIEW_PATHS:
        raise PageqaError(f"data.five_core: the {data.release} release has no 5-core review text")
    patterns = {
        Kind.QA: QA_PATH,
        Kind.REVIEWS: REVIEW_PATHS[data.release, data.five_core],
        Kind.META: META_PATHS[data.release],
    }
    return PurePosixPath(patterns[kind].format(category))


def gzipped_or_not(path: Path) -> Path | None:
    return next(filter(Path.is_file, [path.with_name(f"{path.name}.gz"), path]), None)
