"""A user's table, converted to the rows that Amazon's records give."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

from pipeline.corpus.cleaning import clean_post, without_reply
from pipeline.corpus.lines import MalformedError
from pipeline.corpus.listing import RELATED
from pipeline.corpus.params.ingest import TablesParams
from pipeline.corpus.records import BY_SKU, NO_ANSWER, NO_TEXT, Row, as_original, post_text
from pipeline.corpus.review_parts import ReviewParts
from pipeline.corpus.sources import TABLE_NAMES, Kind
from pipeline.corpus.tables import statuses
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
    as_written,
    is_blank,
)
from pipeline.corpus.tables.header import MARK, OPTION, OTHER_ID, Header
from pipeline.corpus.tables.layouts import LAYOUTS, Layout
from pipeline.corpus.tables.reading import HAS_EXTRA_CELLS, Cells, Numbered, read_table
from pipeline.errors import PageqaError
from pipeline.text.masking import masked
from pipeline.text.words import has_word, words_of

LAYOUT = "(layout)"  # A key beside the columns' in each row. So is the layout's name.
NO_PRODUCT = "no_product"
BLOCK_ROWS = 2000
REQUIRED = {
    Kind.QA: ("asin", "question", "answer"),
    Kind.REVIEWS: ("asin", "text"),
    Kind.META: ("asin",),
    Kind.ORDERS: ("asin", "user_id"),
    Kind.FAQ: ("question", "answer"),
    Kind.SYNONYMS: ("term", "synonym"),
}
CONTEXT_OF = {Kind.ORDERS: ["order"], Kind.REVIEWS: ["comment_parent", "guest"]}
APPROVED, CURATED = f"{MARK}commentapproved", f"{MARK}curated"
# All that is needed of a row that is not public, so no other cell can make it malformed.
IDENTITY = (
    "id",
    "user_id",
    "guest",
    "comment_parent",
    "text",
    "title",
    "question",
    "answer",
    "sku",
)
FOOTERS = ("total", "totals", "grand total", "sum", "```")
NOT_ANSWERS = ("#N/A", "#REF!", "#NAME?", "#VALUE!", "NaN", "nan")
TEXT_COLUMNS = ("question", "answer", "text", "title", "description", "features", "synonym")
MOST_SYNONYMS = 30
_BETWEEN_SYNONYMS = re.compile(r"[;|\n]|,(?!\d{3})")
Value = TypeVar("Value")


def table_blocks(
    path: Path, kind: Kind, params: TablesParams, max_line_mib: int
) -> Iterator[list[tuple[int, Cells]]]:
    name = TABLE_NAMES[kind]
    columns = getattr(params, name).model_dump()
    columns |= {column: column for column in CONTEXT_OF.get(kind, ())}
    layouts = [layout for layout in LAYOUTS if layout.kind is kind]
    # An order's status is another matter.
    is_mark = (lambda _: False) if kind is Kind.ORDERS else statuses.is_mark
    header = Header(columns, REQUIRED[kind], f"tables.{name}", layouts, is_mark)
    rows = _in_context(read_table(path, header, params.encoding, max_line_mib), header, path)
    while block := list(islice(rows, BLOCK_ROWS)):
        yield block


def _in_context(rows: Numbered, header: Header, path: Path) -> Numbered:
    """With what a row cannot know by itself."""
    is_all_published, before = "all published" in " ".join(words_of(path.stem)), Cells()
    unapproved: set[str] = set()
    for number, cells in rows:
        if _is_footer(cells):
            continue
        if header.layout:
            cells[LAYOUT] = cells[header.layout.name] = header.layout
            if is_all_published and statuses.key_of(cells.get(CURATED)) == statuses.NOT_YET:
                del cells[CURATED]
        if APPROVED in cells:  # A reply may repeat the review that it is under.
            if str(cells.get("comment_parent")) in unapproved:
                cells[APPROVED] = 0
            if statuses.key_of(cells[APPROVED]) != "1" and cells.get("id"):
                unapproved.add(str(cells["id"]))
        # Only the first line of an order may name its buyer.
        if cells.get("order") and cells["order"] == before.get("order") and not cells["user_id"]:
            cells["user_id"] = before["user_id"]
        before = cells
        yield number, cells


def _is_footer(cells: Cells) -> bool:
    """A spreadsheet's totals, or the end of the code fence that a table was copied with."""
    label = cells.get("asin") or cells.get("id") or cells.get("user_id") or cells.get("term")
    is_labelled = str(label).strip(" :").lower() in FOOTERS
    return is_labelled and not any(cells.get(column) for column in TEXT_COLUMNS)


def table_rows(kind: Kind, params: TablesParams, cells: Cells) -> list[Row]:
    if cells.get(HAS_EXTRA_CELLS):
        raise MalformedError("more cells than the header. Quote a text that holds the delimiter")
    layout: Layout | None = cells.get(LAYOUT)
    marks = _group(cells, MARK)
    left_out = statuses.why_left_out(marks, params.statuses, TABLE_NAMES[kind]) if marks else None
    asin, *other_ids = _product_ids(cells, layout) or [""]
    if kind is Kind.FAQ:
        return [_faq_entry(cells, asin, left_out)]
    if kind is Kind.SYNONYMS:
        return _synonyms(cells, left_out)
    if not asin:
        # An app's export has reviews of the shop itself, and orders have tips and gift cards.
        if not left_out and (not layout or kind is Kind.META):
            raise MalformedError("no asin")
        left_out = left_out or NO_PRODUCT
    if left_out:
        cells = {name: cells[name] for name in IDENTITY if name in cells}
    if kind is Kind.ORDERS:
        return [(asin, _read(cells, "user_id", as_id), left_out)]
    if kind is Kind.META:
        between = params.between_paths or (layout.between_paths if layout else None)
        return [_product(cells, asin, left_out, between, bool(layout and layout.parent_is_sku))]
    as_date = partial(as_day, order=params.date_order)
    if kind is Kind.REVIEWS:
        return [(*_review(cells, asin, left_out, marks, as_date), other_ids or None)]
    return [_answer(cells, asin, left_out, as_date)]


def _product_ids(cells: Cells, layout: Layout | None) -> list[str]:
    own = _read(cells, "asin", as_id)
    if not layout:
        return [own] if own else []
    ids = [own, *map(_as_other_id, _group(cells, OTHER_ID).values())]
    named = [id for id in dict.fromkeys(ids) if id and id.lower() not in layout.no_product]
    return [] if own and own not in named else named


def _as_other_id(value: Any) -> str | None:
    """A spreadsheet may have rounded it, which does no harm while the product has another."""
    try:
        return as_id(value)
    except MalformedError:
        return None


def _product(
    cells: Cells, asin: str, left_out: str | None, between_paths: str | None, parent_is_sku: bool
) -> Row:
    read = partial(_read, cells)
    title, description = read("title", as_text) or None, read("description", as_texts)
    parent, options = read("parent_asin", as_id), _group(cells, OPTION)
    if parent and parent_is_sku:
        parent = parent.removeprefix("id:") if parent.startswith("id:") else BY_SKU + parent
    numbers = [key.split()[0] for key in options if key.endswith("value")]
    values = {number: _as_name(options[f"{number} value"]) for number in numbers}
    features = read("features", as_texts) + [
        f"{_as_name(options.get(f'{number} name'))}: {value}"
        for number, value in values.items()
        if value and statuses.key_of(options.get(f"{number} visible")) == "1"
    ]
    is_variant = parent or not parent_is_sku
    variant = _as_name(cells.get("variant")) or (is_variant and _listed(values.values(), " / "))
    place = as_brand(cells.get("brand")), as_paths(cells.get("category"), between_paths)
    listing = asin, title, description, features, *place, *([] for _ in RELATED)
    family = parent, _as_other_id(cells.get("sku")), variant or None
    return *listing, read("url", as_url), left_out, *family


def _review(
    cells: Cells, asin: str, left_out: str | None, marks: Cells, as_date: Callable[[Any], Any]
) -> Row:
    read = partial(_read, cells)
    written = read("text", as_written)
    is_reply = "comment_parent" in cells and statuses.key_of(cells["comment_parent"]) not in (
        "",
        "0",
    )
    own, reply = ("", written) if is_reply else without_reply(written)
    reply = reply and masked(clean_post(reply))  # A customer could have typed it, so no link stays.
    if "reply" in cells and statuses.shows_reply(marks) and not statuses.is_flag(cells["reply"]):
        reply = _as_name(cells["reply"], lambda cell: clean_post(as_written(cell))) or reply
    text, parts = clean_post(own), None
    original = as_original(written, text)
    if not is_reply and not cells.keys().isdisjoint(ReviewParts._fields):
        lists = (_listed(read(name, as_texts), ", ") for name in ("pros", "cons"))
        parts = ReviewParts(_as_name(cells.get("title")), text, *lists)
        text = parts.text
    user, day, id = read("user_id", as_id), read("date", as_date), read("id", as_id)
    user = _as_other_id(cells["guest"]) if "guest" in cells and user in (None, "0") else user
    variant = _as_name(cells["variant"]) if "variant" in cells else None
    details = read("rating", as_rating), read("url", as_url), variant or None
    more = left_out or (None if text else NO_TEXT), original, parts, reply or None
    return asin, asin, user, day, text, None, None, id, *details, *more


def _answer(cells: Cells, asin: str, left_out: str | None, as_date: Callable[[Any], Any]) -> Row:
    read = partial(_read, cells)
    asked = read("question", as_text), read("asker_id", as_id), read("question_date", as_date)
    text, original = post_text(read("answer", as_written))
    user, day, id = read("user_id", as_id), read("date", as_date), read("id", as_id)
    return (
        asin,
        *asked,
        text,
        user,
        day,
        *_votes(cells),
        id,
        read("url", as_url),
        left_out,
        original,
    )


def _faq_entry(cells: Cells, asin: str, left_out: str | None) -> Row:
    question = _read(cells, "question", as_text)
    answer = _read(cells, "answer", as_written)
    # "None" can be a real answer, but a dash or a spreadsheet's error is not.
    answer = "" if answer.strip() in NOT_ANSWERS else clean_post(answer)
    answer, declines = answer if has_word(answer) else "", _read(cells, "decline", statuses.as_flag)
    left_out = left_out or (None if answer or declines else NO_ANSWER)
    if not left_out and not has_word(question):
        raise MalformedError("no question")
    return asin, question, answer, declines, left_out


def _synonyms(cells: Cells, left_out: str | None) -> list[Row]:
    """A row for each pair, as either cell may list several."""
    terms, others = (
        [
            as_text(each)
            for each in _BETWEEN_SYNONYMS.split(_read(cells, name, as_written))
            if has_word(each)
        ]
        for name in REQUIRED[Kind.SYNONYMS]
    )
    if not terms or not others:
        raise MalformedError("no synonym" if terms else "no term")
    if max(len(terms), len(others), *map(len, map(words_of, terms + others))) > MOST_SYNONYMS:
        raise MalformedError(f"over {MOST_SYNONYMS} synonyms in a cell, or words in a synonym")
    return [(term, other, left_out) for term in terms for other in others]


def _group(cells: Cells, group: str) -> Cells:
    return {key.removeprefix(group): cells[key] for key in cells if key.startswith(group)}


def _as_name(value: Any, clean: Callable[[Any], str] = as_text) -> str:
    """An optional cell that is no text is passed over. So is Shopify's name for an only variant."""
    try:
        return "" if is_blank(value) or value == "Default Title" else clean(value)
    except MalformedError:
        return ""


def _listed(values: Iterable[Any], separator: str) -> str:
    return separator.join(filter(None, map(_as_name, values)))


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
