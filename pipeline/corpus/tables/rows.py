"""A user's table, converted to the rows that Amazon's records give."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

from pipeline.corpus.lines import MalformedError
from pipeline.corpus.listing import RELATED
from pipeline.corpus.params.ingest import TablesParams
from pipeline.corpus.records import Row
from pipeline.corpus.sources import TABLE_NAMES, Kind
from pipeline.corpus.tables.cells import (
    as_brand,
    as_count,
    as_day,
    as_id,
    as_paths,
    as_rating,
    as_text,
    as_texts,
    as_url,
    as_votes,
    is_blank,
)
from pipeline.corpus.tables.reading import HAS_EXTRA_CELLS, Cells, Header, read_table
from pipeline.errors import PageqaError

BLOCK_ROWS = 2000
REQUIRED = {
    Kind.QA: ("asin", "question", "answer"),
    Kind.REVIEWS: ("asin", "text"),
    Kind.META: ("asin",),
    Kind.ORDERS: ("asin", "user_id"),
}
FOOTERS = ("total", "totals", "grand total", "sum", "```")
TEXT_COLUMNS = ("question", "answer", "text", "title", "description", "features")
Value = TypeVar("Value")


def table_blocks(
    path: Path, kind: Kind, params: TablesParams, max_line_mib: int
) -> Iterator[list[tuple[int, Cells]]]:
    name = TABLE_NAMES[kind]
    header = Header(getattr(params, name).model_dump(), REQUIRED[kind], f"tables.{name}")
    numbered = read_table(path, header, params.encoding, max_line_mib)
    rows = (row for row in numbered if not _is_footer(row[1]))
    while block := list(islice(rows, BLOCK_ROWS)):
        yield block


def _is_footer(cells: Cells) -> bool:
    """A spreadsheet's totals, or the end of the code fence that a table was copied with."""
    label = cells["asin"] or cells.get("id") or cells.get("user_id")
    is_labelled = str(label).strip(" :").lower() in FOOTERS
    return is_labelled and not any(cells.get(column) for column in TEXT_COLUMNS)


def table_rows(kind: Kind, params: TablesParams, cells: Cells) -> list[Row]:
    if cells.get(HAS_EXTRA_CELLS):
        raise MalformedError("more cells than the header. Quote a text that holds the delimiter")
    read = partial(_read, cells)
    as_ordered_day = partial(as_day, order=params.date_order)
    asin = read("asin", as_id)
    if not asin:
        raise MalformedError("no asin")
    if kind is Kind.ORDERS:
        return [(asin, read("user_id", as_id))]
    url = read("url", as_url)
    if kind is Kind.META:
        title = read("title", as_text) or None
        description, features = read("description", as_texts), read("features", as_texts)
        brand = as_brand(cells.get("brand"))
        paths = as_paths(cells.get("category"), params.between_paths)
        return [(asin, title, description, features, brand, paths, *([] for _ in RELATED), url)]
    id, user, day = read("id", as_id), read("user_id", as_id), read("date", as_ordered_day)
    if kind is Kind.REVIEWS:
        text, rating = read("text", as_text), read("rating", as_rating)
        return [(asin, asin, user, day, text, None, None, id, rating, url)]
    question = read("question", as_text)
    asker, question_day = read("asker_id", as_id), read("question_date", as_ordered_day)
    answer = read("answer", as_text)
    upvotes, votes = _votes(cells)
    return [(asin, question, asker, question_day, answer, user, day, upvotes, votes, id, url)]


def _votes(cells: Cells) -> tuple[int | None, int | None]:
    """Upvotes and all votes, from whichever columns there are. With none, unknown."""
    columns = ("upvotes", "downvotes", "votes")
    if cells.keys().isdisjoint(columns):
        return None, None
    if cells.keys().isdisjoint(["upvotes", "votes"]):
        raise PageqaError("downvotes need upvotes or votes beside them")
    down = _read(cells, "downvotes", as_count)
    up, total = _read(cells, "upvotes", as_votes)
    if not is_blank(cells.get("votes")):
        count, out_of = _read(cells, "votes", as_votes)
        total = count if out_of is None else out_of
        if "upvotes" not in cells:
            up = total - down if out_of is None else count
    if total is None:
        return up, up + down
    if up < 0 or up + down > total:
        raise MalformedError("votes, the total, is less than its upvotes and downvotes")
    return up, total


def _read(cells: Cells, column: str, convert: Callable[[Any], Value]) -> Value:
    try:
        return convert(cells.get(column))
    except (MalformedError, PageqaError) as error:
        raise type(error)(f"{column} {cells[column]!r:.60} {error}") from None
