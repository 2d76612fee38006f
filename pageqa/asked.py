"""A question or a search as JSON: a line of a batch, or the body of a request."""

from functools import partial
from typing import Any, NamedTuple

from pipeline.answering.messages import Query
from pipeline.errors import PageqaError
from pipeline.text.words import name_key

DEFAULT_TOP = 10
ECHOED = ("id", "example_id")
FIELDS = ("question", "asin", "user", "user_id", "facts", "history")


class Asked(NamedTuple):
    echoed: dict[str, Any]  # The caller's ids, which go back with the answer.
    query: Query


def read_asked(record: dict[str, Any]) -> Asked:
    """The keys are as `name_key` gives them."""
    cell = partial(_cell, record)
    echoed = {name: cell(name) for name in ECHOED if name_key(name) in record}
    if not all(isinstance(id, str | int | None) for id in echoed.values()):
        raise PageqaError("an id must be text or a whole number")
    asin, user = _text_cell(record, "asin"), _user(record)
    return Asked(echoed, Query(cell("question"), asin, user, cell("facts"), cell("history")))


def read_search(record: dict[str, Any]) -> tuple[Any, Any, Any]:
    """The query, the user and how many products. The search checks them."""
    if record.get("query") is None:
        raise PageqaError("a search needs a `query`")
    top = _cell(record, "top")
    return _text_cell(record, "query"), _user(record), DEFAULT_TOP if top is None else top


def _user(record: dict[str, Any]) -> Any:
    return _text_cell(record, "user_id" if record.get("user") is None else "user")


def _cell(record: dict[str, Any], name: str) -> Any:
    value = record.get(name_key(name))
    # pandas saves a column of whole numbers as floats, if it has a gap.
    return int(value) if type(value) is float and value.is_integer() else value


def _text_cell(record: dict[str, Any], name: str) -> Any:
    value = _cell(record, name)
    return str(value) if type(value) is int else value
