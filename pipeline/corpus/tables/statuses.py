"""Whether a row is public, by any column that says so. What is not understood is an error."""

import re
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any

from pipeline.errors import PageqaError
from pipeline.text.words import name_key

# Columns, as `name_key` gives them.
_ABOUT = "(?:review|product|post|answer|publish|moderation|approval)?"
_SHOWN_IF = (
    rf"{_ABOUT}(?:status|state)|moderation|curated|visibility(?:incatalog)?|publishedononlinestore"
    r"|(?:is|comment)?approved|(?:is)?(?:published|public|visible|active|enabled|live)"
)
_HIDDEN_IF = re.compile(
    r"(?:is)?(?:hidden|deleted|archived|spam|private|rejected|removed|trashed)(?:at|on)?"
)
_OF_REPLY = re.compile(r"(?:comment|reply)(?:is)?(?:public|published|private)")
# These may hold anything, such as `Ohio`, so only a word that is known counts.
_LOOSE = ("state", "commentstatus", "type", "commentagent")
_MARK = re.compile("|".join([_SHOWN_IF, _HIDDEN_IF.pattern, _OF_REPLY.pattern, *_LOOSE]))
_COMMENT_TYPE, _PUBLIC_COMMENTS = "commenttype", ("", "review", "comment")

_YES = """true t yes y 1 ok published publish approved approve accepted active live public visible
    catalog search enabled answered available instock outofstock"""
# WooCommerce's order notes are approved comments, of that type and by that agent.
_NO = """false f no n 0 -1 2 spam trash trashed posttrashed rejected declined denied disapproved
    unapproved notapproved unpublished notpublished hidden pending pendingreview pendingapproval
    awaitingmoderation submitted hold flagged deleted removed removedbyclient archived draft
    autodraft private future scheduled inactive disabled unlisted ordernote woocommerce"""
_MEANINGS = dict.fromkeys(_YES.split(), True) | dict.fromkeys(_NO.split(), False)
_TICKED = ("yes", "y", "true", "t", "1", "x", "✓", "✔", "decline", "declined")
_UNTICKED = ("no", "n", "false", "f", "0", "", "-", "na", "none")
_FORMULA_GUARD = "'"  # WooCommerce puts it before -1.
NOT_PUBLIC = "not_public"
# Judge.me shows such reviews or not by a setting of the shop's, which its export does not hold.
UNCURATED, NOT_YET = "uncurated", "notyet"


def is_mark(column: str) -> bool:
    return column == _COMMENT_TYPE or bool(_MARK.fullmatch(column))


def is_status(column: str) -> bool:
    """Of the row itself."""
    return column not in _LOOSE and not _OF_REPLY.fullmatch(column)


def why_left_out(marks: Mapping[str, Any], own: Mapping[str, bool], table: str) -> str | None:
    """`marks` are the row's cells in those columns. `own` is what the shop says others mean."""
    if key_of(marks.get(_COMMENT_TYPE)) not in _PUBLIC_COMMENTS:
        return NOT_PUBLIC
    reasons = set()
    for column, cell in marks.items():
        key = key_of(cell)
        if column == _COMMENT_TYPE or _OF_REPLY.fullmatch(column):
            continue
        is_yes = next((own[each] for each in own if key_of(each) == key), _MEANINGS.get(key))
        if not key:
            is_hidden = column.endswith("approved")
        elif column in _LOOSE:
            is_hidden = is_yes is False and len(key) > 2
        elif is_yes is not None:
            is_hidden = is_yes == bool(_HIDDEN_IF.fullmatch(column))
        elif key == NOT_YET:
            is_hidden = False
            reasons |= set() if key_of(marks.get("published")) else {UNCURATED}
        else:
            raise PageqaError(
                f"{column} {cell!r:.60} is not understood. Set tables.statuses.{key:.60} to true "
                "if shoppers may see such a row, or to false. If a column named `status` means "
                f"something else, leave tables.{table}.status empty."
            )
        reasons |= {NOT_PUBLIC} if is_hidden else set()
    return min(reasons, default=None)


def shows_reply(marks: Mapping[str, Any]) -> bool:
    said = {column: key_of(marks[column]) for column in marks if _OF_REPLY.fullmatch(column)}
    return all(_MEANINGS.get(key) != each.endswith("private") for each, key in said.items() if key)


def as_flag(cell: Any) -> bool:
    """As people mark a column of yes and no. An empty cell is a no."""
    key = key_of(cell)
    if key not in _TICKED and key not in _UNTICKED:
        raise PageqaError("is not understood. Put yes or no, or leave it empty.")
    return key in _TICKED


def is_flag(cell: Any) -> bool:
    return key_of(cell) in ("true", "false", "0", "1")


def key_of(cell: Any) -> str:
    text = cell.decode(errors="replace") if isinstance(cell, bytes) else str(cell)
    return "" if cell is None else _key_of_text(text.strip()[:100])


@lru_cache(1000)
def _key_of_text(text: str) -> str:
    with suppress(ValueError):
        return f"{float(text.lstrip(_FORMULA_GUARD).replace('−', '-')):g}".replace("nan", "")
    if re.search(r"\d[-/.]\d\d?[-/.]\d", text):  # The date on which it was published, or deleted.
        return "" if text.startswith("0000") else "yes"
    if any(map(str.isdigit, text)):  # Its marks matter, as in "(1)".
        return text
    return "" if text.lower() in ("", "null", "nat", "\\n") else name_key(text) or text
