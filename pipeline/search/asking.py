"""What every system asks of a search."""

from pipeline.errors import PageqaError
from pipeline.search.runs import DEPTH

MAX_QUERY_CHARS = 1000


def require_searchable(query: object, user: object, top: object) -> None:
    if type(top) is not int or not 1 <= top <= DEPTH:
        raise PageqaError(f"top must be a whole number from 1 to {DEPTH}")
    if not isinstance(query, str) or not isinstance(user, str | None):
        raise PageqaError("the query and the user must be text")
    if len(query) > MAX_QUERY_CHARS:
        raise PageqaError(f"the query is over the limit of {MAX_QUERY_CHARS:,} characters")


def not_personalised(user: str) -> str:
    return f"No purchase by {user!r:.60} is known, so this is not personalised."
