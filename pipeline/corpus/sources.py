"""Where a category's files are: Amazon's, a user's own tables, or someone's processed ones."""

from enum import StrEnum
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from pipeline.errors import PageqaError

if TYPE_CHECKING:
    from pipeline.config import DataParams


class Kind(StrEnum):
    QA = "qa"
    REVIEWS = "reviews"
    META = "meta"


class Layout(StrEnum):
    AMAZON = "amazon"
    TABLES = "tables"
    ALIGNED = "aligned"
    BENCHMARK = "benchmark"  # For search.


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
SINGLE_ANSWER = "is a single-answer file, which has no user ids or votes. Get {} instead."
TABLE_NAMES = {Kind.QA: "answers", Kind.REVIEWS: "reviews", Kind.META: "products"}
TABLE_SUFFIXES = (".csv", ".tsv", ".jsonl", ".parquet")
UNREAD_SUFFIXES = (".xlsx", ".xls", ".ods", ".numbers", ".json", ".txt", ".gz", ".zip")
ALIGNED_SPLITS, ALIGNED_PARTS = ("train", "valid", "test"), ("src", "tgt", "fact", "pers")
BENCHMARK_NAMES = (
    *(f"{split}.qrels" for split in ("train", "test")),
    *(f"{names}.txt" for names in ("users", "product", "query_text")),
    *(f"{names}.txt" for names in ("brand", "category", "related_product")),
    *(f"{links}.txt" for links in ("brand_p_b", "category_p_c")),
    *(f"{links}_p_p.txt" for links in ("also_bought", "also_viewed", "bought_together")),
)


def is_url(source: str) -> bool:
    return source.lower().startswith(("http://", "https://"))


def published_path(kind: Kind, category: str, data: "DataParams") -> PurePosixPath:
    """The file's path below the base URL."""
    if (data.release, data.five_core) not in REVIEW_PATHS:
        raise PageqaError(f"data.five_core: the {data.release} release has no 5-core review text")
    patterns = {
        Kind.QA: QA_PATH,
        Kind.REVIEWS: REVIEW_PATHS[data.release, data.five_core],
        Kind.META: META_PATHS[data.release],
    }
    return PurePosixPath(patterns[kind].format(category))


def find_in_folder(folder: Path, kind: Kind, category: str, data: "DataParams") -> Path:
    """The file, gzipped or unpacked, directly in `folder` or below it as on the server."""
    if not folder.is_dir():
        raise PageqaError(f"data.source: {folder} is not a folder, an http(s) URL or `generated`")
    published = published_path(kind, category, data)
    for place in (folder / published.name, folder / published):
        if path := gzipped_or_not(place.with_suffix("")):
            return path
    if kind is Kind.QA:
        for path in folder.glob(f"qa_{category}.json*"):
            raise PageqaError(f"{path} {SINGLE_ANSWER.format(published.name)}")
    raise PageqaError(
        f"{folder} has no {published.name}. "
        "The name follows from categories, data.release and data.five_core. Data of your own "
        "needs answers.csv (or .tsv, .jsonl, .parquet), or train.src and its fellows. "
        "A search benchmark needs train.qrels and its fellows."
    )


def find_own_files(folder: Path) -> tuple[Layout, dict[Kind, list[Path]]] | None:
    """None unless the folder holds a table of answers, line-aligned files or a benchmark."""
    if answers := _find_table(folder, Kind.QA):
        others = {kind: _find_table(folder, kind) for kind in (Kind.REVIEWS, Kind.META)}
        return Layout.TABLES, {Kind.QA: answers, **others}
    files = [folder / f"{split}.{part}" for split in ALIGNED_SPLITS for part in ALIGNED_PARTS]
    missing = [path.name for path in files if not path.is_file()]
    if len(missing) == len(files):
        benchmark = {Kind.QA: [], Kind.REVIEWS: [], Kind.META: _find_benchmark(folder)}
        return (Layout.BENCHMARK, benchmark) if benchmark[Kind.META] else None
    if missing:
        raise PageqaError(f"{folder} has line-aligned files, but not {', '.join(missing)}")
    return Layout.ALIGNED, {Kind.QA: files, Kind.REVIEWS: [], Kind.META: []}


def gzipped_or_not(path: Path) -> Path | None:
    return next(filter(Path.is_file, [path.with_name(f"{path.name}.gz"), path]), None)


def _find_benchmark(folder: Path) -> list[Path]:
    found = {name: gzipped_or_not(folder / name) for name in BENCHMARK_NAMES}
    if not (found["train.qrels"] or found["test.qrels"]):
        return []
    if missing := [name for name, path in found.items() if not path]:
        raise PageqaError(f"{folder} has a search benchmark's qrels, but not {', '.join(missing)}")
    return list(filter(None, found.values()))


def _find_table(folder: Path, kind: Kind) -> list[Path]:
    files = sorted(path for path in folder.glob("*") if path.is_file())
    named = [path for path in files if path.name.lower().partition(".")[0] == TABLE_NAMES[kind]]
    tables = [path for path in named if "".join(path.suffixes).lower() in TABLE_SUFFIXES]
    if len(tables) > 1:
        raise PageqaError(f"{folder} has both {tables[0].name} and {tables[1].name}. Keep one.")
    for path in named:
        if not tables and path.suffix.lower() in UNREAD_SUFFIXES:
            raise PageqaError(f"{path}: save it as one of {', '.join(TABLE_SUFFIXES)}")
    return tables
