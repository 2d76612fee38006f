"""User ids that unrelated people share. Taken for a user, their posts would form one history."""

import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from pipeline.errors import print_warning

USER_COLUMNS = ("user_id", "asker_id")
_LETTER = "[^ -@_]"  # Of any script.
_CUSTOMER = (
    "customer|shopper|buyer|purchaser|reviewer|kunde|kund|klant|klient|client|cliente|müşterisi"
    "|покупатель"
)
_USER = f"{_CUSTOMER}|user|nutzer|usuario|utilisateur|utente|poster|guest"
_NAMELESS = (
    rf"anon|an[oóô]n[iy]e?m{_LETTER}*|unknown|deleted|removed|undefined|null|none|na|guest|gast|invité"
    "|invitado|ospite|аноним|гость|匿名(?:用户)?|游客|ゲスト|익명"
)
_PLACEHOLDERS = (
    rf"(?:a )?{_LETTER}+[ -](?:{_CUSTOMER})|{_LETTER}*(?:カスタマー|客户)",
    r"(?:a )?google user|amazon_?customer",
    rf"(?:{_CUSTOMER}) (?:d['’]|d[ea] )?amazon",
    rf"(?:(?:{_USER})[ _-])?(?:{_NAMELESS})|(?:(?:{_NAMELESS})[ _-])?(?:{_USER})",
    r"[0-]+|0\.0+|-1|gid://.*/0",  # A nil UUID, and what databases have for a guest.
)
# An id is suspect with this many posts, this share of them, and this multiple of a typical user's.
SUSPECT_POSTS, SUSPECT_SHARE, SUSPECT_MULTIPLE = 20, 0.01, 10


def without_placeholders(table: pa.Table, listed: Iterable[str]) -> pa.Table:
    known = rf"[\[(<]?(?:{'|'.join(_PLACEHOLDERS)})[\])>.]?"
    pattern = "|".join([known, *(re.escape(user.strip()) for user in listed)])
    for place, name in enumerate(table.column_names):
        if name in USER_COLUMNS:
            shared = pc.match_substring_regex(table[name], f"^(?:{pattern})$", ignore_case=True)
            table = table.set_column(place, name, pc.if_else(shared, None, table[name]))
    return table


def warn_of_shared_ids(table: Path, source: Path, unit: str = "posts") -> None:
    names = pq.read_schema(table).names
    if "user_id" in names:
        _warn(pq.read_table(table, columns=["user_id"])["user_id"], unit, source)
    if "asker_id" in names:
        asked = pq.read_table(table, columns=["asker_id", "question"])
        _warn(asked.group_by(asked.column_names).aggregate([])["asker_id"], "questions", source)


def _warn(ids: pa.ChunkedArray, unit: str, source: Path) -> None:
    users, counts = pc.value_counts(ids.drop_null()).flatten()
    posts = counts.to_numpy()
    for place in np.flatnonzero(posts >= max(SUSPECT_POSTS, SUSPECT_SHARE * len(ids))).tolist():
        typical = np.median(np.delete(posts, place)) if len(posts) > 1 else 0
        if posts[place] >= SUSPECT_MULTIPLE * typical:
            print_warning(
                f"{source}: the user {users[place].as_py()!r:.60} has {posts[place]:,} "
                f"of the {len(ids):,} {unit}. If many people share that id, list it in "
                "ingest.placeholder_users."
            )
