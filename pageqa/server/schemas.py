"""What the OpenAPI docs show. `read_asked` does the checking, as it does for a batch file."""

from typing import Any

from pydantic import BaseModel

from pageqa.asked import DEFAULT_TOP
from pipeline.answering.messages import MAX_QUESTION_CHARS
from pipeline.facts import Source
from pipeline.search.results import DEPTH, MAX_QUERY_CHARS

DESCRIPTION = (
    "Every field is plain text, and never HTML or Markdown. Escape it before it goes into a page, "
    "and link only to http and https URLs. A request that names a user needs the token."
)
_TEXT, _ID = {"type": "string"}, {"type": ["string", "integer", "null"]}
_FACT = {
    "type": "object",
    "required": ["text"],
    "properties": {
        "text": _TEXT,
        "source": {"enum": list(Source)},
        "id": _ID,
        "question": _TEXT | {"description": "The question that it answered."},
        "user_id": _ID | {"description": "Its author."},
    },
}
QUESTION: dict[str, Any] = {
    "type": "object",
    "required": ["question"],
    "description": "It needs `asin` or `facts`.",
    "properties": {
        "question": _TEXT | {"maxLength": MAX_QUESTION_CHARS},
        "asin": _ID | {"description": "The product."},
        "user": _ID | {"description": "Whose history to read. It needs the token."},
        "facts": {"type": "array", "items": {"anyOf": [_TEXT, _FACT]}},
        "history": {"type": "array", "items": _TEXT},
        "id": _ID | {"description": "It is copied to the answer."},
    },
    "examples": [{"question": "Is it loud?", "facts": ["It is silent."]}],
}
OVERVIEW = {
    "type": "object",
    "description": QUESTION["description"],
    "properties": {
        key: QUESTION["properties"][key] for key in ("asin", "user", "facts", "history")
    },
    "examples": [{"asin": "LAMP"}],
}
FEEDBACK = {
    "type": "object",
    "required": ["log_id"],
    "properties": {"log_id": _TEXT | {"description": "As an answer gave it."}},
}
SEARCH = {
    "type": "object",
    "required": ["query"],
    "properties": {
        "query": _TEXT | {"maxLength": MAX_QUERY_CHARS},
        "user": _ID | {"description": "Whose purchases to heed. It needs the token."},
        "top": {"type": "integer", "minimum": 1, "maximum": DEPTH, "default": DEFAULT_TOP},
    },
    "examples": [{"query": "desk lamp"}],
}


class Problem(BaseModel):
    detail: str


class Product(BaseModel):
    asin: str
    posts: int
    title: str


PROBLEMS: dict[int | str, dict[str, Any]] = {
    status: {"model": Problem, "description": description}
    for status, description in {
        401: "The token is missing or wrong",
        404: "The product is unknown",
        413: "The body or the batch is too large",
        422: "The body is not JSON, or not a question",
        503: "The queue is full, or the store cannot be read",
    }.items()
}
SEARCH_PROBLEMS = PROBLEMS | {
    404: {"model": Problem, "description": "This model cannot search"},
    413: {"model": Problem, "description": "The body is too large"},
    422: {"model": Problem, "description": "The body is not JSON, or not a search"},
}
FEEDBACK_PROBLEMS = PROBLEMS | {
    404: {"model": Problem, "description": "No questions are kept, or none has this id"},
    413: {"model": Problem, "description": "The body is too large"},
    422: {"model": Problem, "description": "The body is not JSON, or has no `log_id`"},
}
HEALTH_PROBLEMS: dict[int | str, dict[str, Any]] = {
    503: {"model": Problem, "description": "The store is missing, empty or damaged"}
}


def body(schema: dict[str, Any]) -> dict[str, Any]:
    return {"requestBody": {"required": True, "content": {"application/json": {"schema": schema}}}}
