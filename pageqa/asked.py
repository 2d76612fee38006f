"""A question as JSON: a line of a batch, or the body of a request."""

from typing import Any, NamedTuple

from pipeline.errors import PageqaError
from pipeline.names import name_key
from pipeline.serving.messages import Query

ECHOED = ("id", "example_id")
FIELDS = ("question", "asin", "user", "user_id", "facts", "history")


class Asked(NamedTuple):
    echoed: dict[str, Any]  # The caller's ids, which go back with the answer.
    query: Query


def read_asked(record: dict[str, Any]) -> Asked:
    """The keys are as `name_key` gives them."""

    def cell(name: str) -> Any:
        value = record.get(name_key(name))
        # pandas saves a column of whole numbers as floats, if it has a gap.
        return int(value) if type(value) is float and value.is_integer() else value

    def id_cell(name: str) -> Any:
        return str(cell(name)) if type(cell(name)) is int else cell(name)

    echoed = {name: cell(name) for name in ECHOED if name_key(name) in record}
    if not all(isinstance(id, str | int | None) for id in echoed.values()):
        raise PageqaError("an id must be text or a whole number")
    user = id_cell("user_id" if cell("user") is None else "user")
    query = Query(cell("question"), id_cell("asin"), user, cell("facts"), cell("history"))
    return Asked(echoed, query)
