"""User ids that unrelated people share. Taken for a user, their posts would form one history."""

import re
import sys
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

USER_COLUMNS = ("user_id", "asker_id")
_WORDS = (
    "a|an|amazon|kindle|google|shop|store|etsy|verified|valued|unknown|deleted|removed|guest"
    "|anon|anonym(?:ous|e|er|o)?|an[óô]nimo|undefined|customer|buyer|shopper|purchaser|reviewer"
    "|user|kunde|gast|client|cliente|klant|d|de|da|invité|invitado|ospite"
    "|カスタマー|匿名(?:用户)?|ゲスト|游客|гость|аноним|покупатель"
)
# Any phrase of those words, as in "Amazon Customer" or "Client d'Amazon"; or 0, -1 or a nil UUID.
_PLACEHOLDER = rf"\W*(?:(?:{_WORDS})[\W_]+)*(?:{_WORDS})\W*|[0-]+|-1"
_ONLY_JOINS = "a|an|d|de|da"  # Alone, each may be a real id.
# An id is suspect with this many posts, this share of them, and this multiple of a typical user's.
SUSPECT_POSTS, SUSPECT_SHARE, SUSPECT_MULTIPLE = 20, 0.02, 10


def without_placeholders(table: pa.Table, listed: Iterable[str]) -> pa.Table:
    pattern = "|".join([_PLACEHOLDER, *map(_literal, listed)])
    for name in USER_COLUMNS:
        if name in table.column_names:
            ids = table[name]
            shared = _matches(ids, pattern)
            if pc.any(shared).as_py():
                shared = pc.and_not(shared, _matches(ids, _ONLY_JOINS))
                table = table.set_column(
                    table.column_names.index(name), name, pc.if_else(shared, None, ids)
                )
    return table


def warn_of_shared_ids(table: Path, source: Path) -> None:
    names = pq.read_schema(table).names
    if "user_id" in names:
        _warn(pq.read_table(table, columns=["user_id"])["user_id"], "posts", source)
    if "asker_id" in names:
        asked = pq.read_table(table, columns=["asker_id", "question"])
        _warn(asked.group_by(asked.column_names).aggregate([])["asker_id"], "questions", source)


def _warn(ids: pa.ChunkedArray, unit: str, source: Path) -> None:
    users, counts = pc.value_counts(ids.drop_null()).flatten()
    posts = counts.to_numpy()
    for place in np.flatnonzero(posts >= max(SUSPECT_POSTS, SUSPECT_SHARE * len(ids))).tolist():
        typical = np.median(np.delete(posts, place)) if len(posts) > 1 else 0
        if posts[place] >= SUSPECT_MULTIPLE * typical:
            print(
                f"warning: {source}: the user {users[place].as_py()!r:.60} has {posts[place]:,} "
                f"of the {len(ids):,} {unit}. If many people share that id, list it in "
                "ingest.placeholder_users.",
                file=sys.stderr,
            )


def _matches(ids: pa.ChunkedArray, pattern: str) -> pa.ChunkedArray:
    return pc.match_substring_regex(ids, f"^(?:{pattern})$", ignore_case=True)


def _literal(user: str) -> str:
    return re.escape(user.strip())
