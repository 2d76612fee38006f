"""What an example may not see. A leak here would look like a very good model."""

from collections import defaultdict
from typing import NamedTuple

import pandas as pd

from pipeline.dataset.answers import text_key
from pipeline.rows import rows_of

# Shorter texts, such as "yes it does", recur by chance.
DISTINCTIVE_WORDS = 8


class Post(NamedTuple):
    """A review, question, answer or piece of product metadata."""

    text: str
    author: str | None = None
    day: int | None = None
    question_key: str | None = None


class Target(NamedTuple):
    row: int
    question_key: str
    answer_key: str
    day: int | None


def is_distinctive(key: str) -> bool:
    return key.count(" ") + 1 >= DISTINCTIVE_WORDS


def quotes(one: str, other: str) -> bool:
    """Whether one key holds the whole of the other, and that is more than chance."""
    short, long = (one, other) if len(one) <= len(other) else (other, one)
    return short in long and is_distinctive(short)


class HeldOut:
    """Recognises the validation and test answers wherever they were posted again."""

    def __init__(self, examples: pd.DataFrame) -> None:
        held = examples[examples["split"] != "train"]
        self._pairs = set(rows_of(held, "question_key", "answer_key"))
        self._distinctive = set(filter(is_distinctive, held["answer_key"]))
        self._by_author: dict[str | None, list[str]] = defaultdict(list)
        for author, key in rows_of(held, "user_id", "answer_key"):
            if author:
                self._by_author[author].append(key)

    def repeats(self, key: str, author: str | None, question_key: str | None) -> bool:
        return (
            key in self._distinctive
            or (question_key, key) in self._pairs
            or any(quotes(key, answer) for answer in self._by_author.get(author, ()))
        )


class LeakGuard:
    def __init__(self, examples: pd.DataFrame, older_only: bool) -> None:
        self._held_out = HeldOut(examples)
        self._older_only = older_only
        self._targets: dict[str | None, list[Target]] = defaultdict(list)
        rows = rows_of(examples, "user_id", "question_key", "answer_key", "day")
        for row, (author, *target) in enumerate(rows):
            if author:
                self._targets[author].append(Target(row, *target))

    def hidden_from(self, post: Post, as_history: bool) -> list[int] | None:
        """The rows of the examples that may not see the post, or None if no example may."""
        key = text_key(post.text)
        if self._held_out.repeats(key, post.author, post.question_key):
            return None
        return [
            target.row
            for target in self._targets.get(post.author, ())
            if key == target.answer_key
            or quotes(key, target.answer_key)
            or post.question_key == target.question_key
            or (as_history and self._older_only and not _older(post.day, target.day))
        ]


def _older(day: int | None, than: int | None) -> bool:
    return day is not None and than is not None and day < than
