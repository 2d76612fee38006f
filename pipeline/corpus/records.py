"""Amazon's records, of any release, as rows of three tables."""

import contextlib
from datetime import date, datetime
from functools import lru_cache
from typing import Any

import pyarrow as pa

from pipeline.corpus.cleaning import clean_items, clean_post, clean_text
from pipeline.corpus.lines import MalformedError
from pipeline.corpus.listing import LISTING, listing_of, optional_text
from pipeline.io.arrow import TEXTS

Record = dict[str, Any]
Row = tuple[Any, ...]

# Days count from 1970-01-01. What is unknown is null.
ANSWERS = pa.schema(
    {
        "asin": pa.string(),
        "question": pa.string(),
        "asker_id": pa.string(),
        "question_day": pa.date32(),
        "answer": pa.string(),  # Null in the one row of an unanswered question.
        "user_id": pa.string(),
        "day": pa.date32(),
        "upvotes": pa.int32(),
        "votes": pa.int32(),
        "id": pa.string(),
        "url": pa.string(),
    }
)
REVIEWS = pa.schema(
    {
        "asin": pa.string(),
        "parent_asin": pa.string(),  # Groups a product's variants; before 2023, the asin itself.
        "user_id": pa.string(),
        "day": pa.date32(),
        "text": pa.string(),
        "upvotes": pa.int32(),
        "summary": pa.string(),
        "id": pa.string(),
        "rating": pa.float64(),
        "url": pa.string(),
        "variant": pa.string(),
    }
)
PRODUCTS = pa.schema(
    {
        "asin": pa.string(),
        "title": pa.string(),
        "description": pa.list_(pa.string()),
        "features": pa.list_(pa.string()),
        **LISTING,
        "url": pa.string(),
    }
)
ORDERS = pa.schema({"asin": pa.string(), "user_id": pa.string()})
# An empty `asin` stands for all products.
FAQ = pa.schema(
    {"asin": pa.string(), "question": pa.string(), "answer": pa.string(), "declines": pa.bool_()}
)
SYNONYMS = pa.schema({"term": pa.string(), "synonym": pa.string()})
# A row goes on with these, which only a store keeps.
LEFT_OUT = {"left_out": pa.string()}  # Why, if it is no evidence.
# Before cleaning, if that changed it. Stores of formats 1 and 2 knew a post by another cleaning.
MORE_OF_ANSWERS = LEFT_OUT | {"as_written": pa.binary()}
MORE_OF_REVIEWS = MORE_OF_ANSWERS | {
    "parts": pa.list_(pa.string()),  # A `ReviewParts`, unless it is all body.
    "reply": pa.string(),
    "other_ids": pa.list_(pa.string()),  # Of its product.
}
MORE_OF_PRODUCTS = LEFT_OUT | dict.fromkeys(["parent_asin", "sku", "variant"], pa.string())
NO_ANSWER = "no_answer"
NO_TEXT, BY_SKU = "no_text", "sku:"  # The latter comes before a `parent_asin` that is one.
# Examples that come split and with their evidence, in place of all three.
PRESPLIT = pa.schema(
    {
        "split": pa.string(),
        "line": pa.int32(),
        "question": pa.string(),
        "answer": pa.string(),
        "facts": TEXTS,
        "history": TEXTS,
        # These three have an item for each fact, or are null.
        "labels": pa.list_(pa.int32()),
        "sources": pa.list_(pa.string()),
        "written": pa.list_(pa.string()),
        "fold": pa.int32(),
        "questions": TEXTS,  # Likewise.
    }
)

EPOCH = date(1970, 1, 1)
_DAY_SECONDS = 86_400
_LAST_SECOND = 10**10  # The year 2286. A larger time is in milliseconds, as in the 2023 release.
MAX_COUNT = 2**31 - 1
_NUMBER = int | float


class SingleAnswerError(Exception):
    """The record is from a `qa_` file, where a `QA_` file is needed."""


def answer_rows(record: Record) -> list[Row]:
    if "questions" not in record and "question" in record and "answer" in record:
        raise SingleAnswerError
    asin = _asin(record, "asin")
    rows: list[Row] = []
    for question in _records(record.get("questions"), "questions"):
        asked = (
            asin,
            _text(question.get("questionText"), "questionText"),
            _user(question.get("askerID")),
            _written_day(question.get("questionTime")),
        )
        for answer in _records(question.get("answers") or [], "answers"):
            text, written = post_text(_string(answer.get("answerText"), "answerText"))
            by = _user(answer.get("answererID")), _written_day(answer.get("answerTime"))
            votes = _votes(answer.get("helpful"))
            rows.append((*asked, text, *by, *votes, None, None, None, written))
        if not question.get("answers"):
            rows.append((*asked, None, None, None, 0, 0, None, None, None, None))
    return rows


def review_rows(record: Record) -> list[Row]:
    if "reviewerID" in record:
        user, text = record["reviewerID"], record.get("reviewText")
        day = unix_day(record.get("unixReviewTime"))
        helpful = record.get("helpful")
        upvotes = helpful[0] if isinstance(helpful, list) and helpful else record.get("vote", 0)
    elif "user_id" in record:
        user, text, upvotes = record["user_id"], record.get("text"), record.get("helpful_vote", 0)
        day = unix_day(record.get("timestamp"))
    else:
        raise MalformedError("not a review: no reviewerID or user_id")
    asin = _asin(record, "asin")
    parent = _asin(record, "parent_asin") if record.get("parent_asin") else asin
    text, written = post_text(_string(text, "review text"))
    summary = optional_text(record.get("summary") or record.get("title"))
    rating = record.get("overall", record.get("rating"))
    stars = float(rating) if isinstance(rating, _NUMBER) and 0 <= rating <= 5 else None
    row = asin, parent, _user(user), day, text, _count(upvotes), summary, None, stars, None, None
    return [(*row, None if text else NO_TEXT, written, None, None, None)]


def product_rows(record: Record) -> list[Row]:
    if "reviewerID" in record or "user_id" in record or "questions" in record:
        raise MalformedError("reviews or questions, not product metadata")
    return [
        (
            _asin(record, "parent_asin" if record.get("parent_asin") else "asin"),
            _text(record.get("title"), "title") or None,
            _texts(record.get("description"), "description"),
            _texts(record.get("feature") or record.get("features"), "features"),
            *listing_of(record),
            *[None] * (1 + len(MORE_OF_PRODUCTS)),
        )
    ]


def post_text(written: str) -> tuple[str, bytes | None]:
    """Cleaned, and `as_written`."""
    text = clean_post(written)
    return text, as_original(written, text)


def as_original(written: str, cleaned: str) -> bytes | None:
    return None if cleaned == written else written.encode(errors="surrogatepass")


def _records(value: Any, name: str) -> list[Record]:
    if not isinstance(value, list) or not all(isinstance(item, dict) for item in value):
        raise MalformedError(f"no list of {name}")
    return value


def _asin(record: Record, key: str) -> str:
    value = record.get(key)
    # A number has already lost its leading zeros, so it cannot be trusted.
    if not isinstance(value, str) or not value.strip() or not value.isprintable():
        raise MalformedError(f"{key} is missing or not a quoted id")
    return value.strip()


def _user(value: Any) -> str | None:
    """Real ids have letters. Unrelated people share placeholders such as '1'."""
    if not isinstance(value, str) or not value.isprintable() or value.upper() == value.lower():
        return None
    return value.strip()


def _string(value: Any, name: str) -> str:
    if value is not None and not isinstance(value, str):
        raise MalformedError(f"{name} is not text")
    return value or ""


def _text(value: Any, name: str) -> str:
    return clean_text(_string(value, name))


def _texts(value: Any, name: str) -> list[str]:
    items = value if isinstance(value, list) else [value]
    return clean_items([_string(item, name) for item in items])


def _count(value: Any) -> int | None:
    if isinstance(value, str):
        return _written_count(value)
    whole = isinstance(value, _NUMBER) and 0 <= value <= MAX_COUNT and value == int(value)
    return int(value) if whole else None


@lru_cache(maxsize=10_000)
def _written_count(text: str) -> int | None:
    digits = text.strip().replace(",", "")
    return _count(int(digits)) if digits.isdecimal() and len(digits) < 20 else None


def _votes(helpful: Any) -> tuple[int, int]:
    if helpful is None:
        return 0, 0
    if isinstance(helpful, list | tuple) and len(helpful) == 2:
        upvotes, votes = map(_count, helpful)
        if upvotes is not None and votes is not None and upvotes <= votes:
            return upvotes, votes
    raise MalformedError("helpful is not [upvotes, all votes]")


def unix_day(time: Any) -> int | None:
    if isinstance(time, str) and time.isdecimal() and len(time) < 20:
        time = int(time)
    if not isinstance(time, _NUMBER) or not 0 < time < 1000 * _LAST_SECOND:
        return None
    return int((time if time < _LAST_SECOND else time / 1000) // _DAY_SECONDS)


def _written_day(value: Any) -> int | None:
    return _parse_day(value) if isinstance(value, str) else None


@lru_cache(maxsize=10_000)
def _parse_day(text: str) -> int | None:
    for spelling in ("%B %d, %Y", "%b %d, %Y", "%Y-%m-%d"):
        with contextlib.suppress(ValueError):
            return (datetime.strptime(text.strip(), spelling).date() - EPOCH).days
    return None
