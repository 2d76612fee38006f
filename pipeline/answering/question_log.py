"""What shoppers asked and were told, with nothing on who they are. See docs/improving.md."""

import secrets
import sqlite3
import stat
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from threading import Lock
from typing import NamedTuple

from pipeline.answering.messages import DECLINED_BY_SHOP, Answer, Citation
from pipeline.corpus.cleaning import clean_text
from pipeline.errors import NoEvidenceError, PageqaError, require_known_version
from pipeline.facts import SHOPS_OWN
from pipeline.grounding import claims
from pipeline.store.reading import Store
from pipeline.text.masking import masked

LOG_FILE, LOG_VERSION = "questions.sqlite", 1
MOST_ENTRIES = 50_000
ID_BYTES, QUESTION_BYTES, REPLY_BYTES = 200, 500, 1500  # An entry then fits in a page of 4 KiB.
WAIT_SECONDS = 10
# An answer that was under way during a removal may still quote what was removed.
UNQUOTED_SECONDS = 60
ANSWERED, DECLINED, DECLINED_ON_PURPOSE = "answered", "declined", "declined by the shop"
_TABLES = (
    # `repeats_post` is true of a question that a post holds too, as a suggested one may be.
    """CREATE TABLE IF NOT EXISTS questions (
        row INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, repeats_post INTEGER NOT NULL,
        product TEXT NOT NULL, day TEXT NOT NULL, question TEXT NOT NULL, outcome TEXT NOT NULL,
        disputed INTEGER NOT NULL, unhelpful INTEGER NOT NULL, reply TEXT NOT NULL
    )""",
    "CREATE TABLE IF NOT EXISTS last_removal (time REAL NOT NULL)",
)


class Entry(NamedTuple):
    product: str
    day: str
    question: str
    outcome: str
    disputed: bool  # The reply set a customer against the shop.
    unhelpful: bool = False
    reply: str = ""


class QuestionLog:
    """Each call opens the file anew, so threads and processes can share it."""

    def __init__(self, store_folder: Path) -> None:
        self._path, self._lock = store_folder / LOG_FILE, Lock()
        with self._writing() as log:  # A write, so that a server fails as it starts.
            log.execute(f"PRAGMA user_version = {LOG_VERSION}")

    def record(self, answer: Answer) -> str:
        """Return the id by which its asker can mark it."""
        id, asked = secrets.token_urlsafe(16), answer.question.lower()
        repeats_post = any(asked in fact.lower() for fact in answer.facts)
        entry = _entry(answer)
        with self._writing() as log:
            recent = "SELECT 1 FROM last_removal WHERE time > ?"
            if log.execute(recent, [time.time() - UNQUOTED_SECONDS]).fetchone():
                entry = entry._replace(reply="", question="" if repeats_post else entry.question)
            values = [id, repeats_post, *entry]
            added = log.execute(f"INSERT INTO questions VALUES (NULL{', ?' * len(values)})", values)
            log.execute("DELETE FROM questions WHERE row <= ? - ?", [added.lastrowid, MOST_ENTRIES])
        return id

    def mark_unhelpful(self, id: str) -> bool:
        """False if no entry has the id. To mark one twice counts once."""
        if not id.isascii():
            return False
        with self._writing() as log:
            return log.execute("UPDATE questions SET unhelpful = 1 WHERE id = ?", [id]).rowcount > 0

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        with self._lock, _opened(self._path, is_written=True) as log:
            log.execute("BEGIN IMMEDIATE")
            if not _version(log):  # Also after the store's folder was swapped for a new one.
                for table in _TABLES:
                    log.execute(table)
                log.execute(f"PRAGMA user_version = {LOG_VERSION}")
            yield log
            log.execute("COMMIT")


def logged_entries(folder: Path) -> list[Entry] | None:
    """Oldest first. None if there is no log."""
    if not (folder / LOG_FILE).exists():
        return None
    with _opened(folder / LOG_FILE, is_written=False) as log:
        query = f"SELECT {', '.join(Entry._fields)} FROM questions ORDER BY row"
        return list(map(Entry._make, log.execute(query))) if _version(log) else []


def forget_removed(folder: Path) -> None:
    """Erase every quote, and the questions about products that the store no longer shows."""
    if (entries := logged_entries(folder)) is None:
        return
    store = Store(folder)
    gone = [[asin] for asin in {each.product for each in entries} if not parent_of(store, asin)]
    with QuestionLog(folder)._writing() as log:
        log.executemany("DELETE FROM questions WHERE product = ?", gone)
        log.execute("DELETE FROM questions WHERE repeats_post")
        log.execute("UPDATE questions SET reply = ''")
        log.execute("REPLACE INTO last_removal (rowid, time) VALUES (1, ?)", [time.time()])
    with _opened(folder / LOG_FILE, is_written=True) as log:
        log.execute("VACUUM")


def parent_of(store: Store, asin: str) -> str | None:
    try:
        return store.product(asin).parent
    except NoEvidenceError:
        return None


def dispute_in(answer: Answer) -> tuple[Citation, Citation] | None:
    """The listing's or the shop's word, and a customer's on the other side."""
    # With no verdict of the whole, the sides may be on different parts of the question.
    sided = [each for each in answer.citations if each.side and answer.verdict]
    own = [each for each in sided if each.source in SHOPS_OWN]
    pairs = ((one, other) for one in own for other in sided if other.source not in SHOPS_OWN)
    return next(((one, other) for one, other in pairs if one.side != other.side), None)


def _entry(answer: Answer) -> Entry:
    has_gap = claims.DECLINED.lower() in answer.answer.lower()  # In any of its parts.
    outcome = DECLINED if answer.abstained or has_gap else ANSWERED
    if answer.abstained and DECLINED_BY_SHOP in answer.notes and not has_gap:
        outcome = DECLINED_ON_PURPOSE
    product, day = _cut((answer.asin or "").strip(), ID_BYTES), datetime.now(UTC).date().isoformat()
    question = public_text(clean_text(answer.question), QUESTION_BYTES)
    reply = "" if _may_tell_of_user(answer) else public_text(answer.answer, REPLY_BYTES)
    return Entry(product, day, question, outcome, bool(dispute_in(answer)), reply=reply)


def _may_tell_of_user(answer: Answer) -> bool:
    """Even its quotes show which of their things was meant. And PAGE may copy from a history."""
    is_ordered_for_them = answer.personalised and not answer.history  # As an overview is.
    return bool(answer.taken_as or is_ordered_for_them or (answer.history and not answer.supported))


def public_text(text: str, most_bytes: int) -> str:
    """Masked before it is cut, as half of a detail would not be known for one."""
    return _cut(masked(" ".join(text.split())), most_bytes)


def _cut(text: str, most_bytes: int) -> str:
    return text.encode(errors="replace")[:most_bytes].decode(errors="ignore")


def _version(log: sqlite3.Connection) -> int:
    return int(log.execute("PRAGMA user_version").fetchone()[0])


@contextmanager
def _opened(path: Path, is_written: bool) -> Iterator[sqlite3.Connection]:
    try:
        if is_written:
            _keep_private(path)
        with closing(sqlite3.connect(path, WAIT_SECONDS, isolation_level=None)) as log:
            require_known_version(_version(log), LOG_VERSION, path)
            log.execute("PRAGMA secure_delete = ON")
            log.execute("PRAGMA temp_store = MEMORY")  # Or VACUUM would copy it to /var/tmp.
            yield log
    except (sqlite3.DatabaseError, OSError) as error:
        cause = getattr(error, "strerror", None) or error
        verb = "write" if is_written else "read"
        raise PageqaError(f"cannot {verb} the log of questions, {path}: {cause}") from error


def _keep_private(path: Path) -> None:
    """Only a new file is opened here: to close one would drop this process's locks on it."""
    try:
        path.touch(0o600, exist_ok=False)
    except FileExistsError:
        if path.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO):
            path.chmod(0o600)
