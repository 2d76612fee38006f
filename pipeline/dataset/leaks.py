"""What an example may not see. A leak here would look like a very good model."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple

import pandas as pd

from pipeline.dataset.answers import DISTINCTIVE_WORDS, text_key
from pipeline.rows import rows_of

# Two texts by one person are copies if they share this much of the shorter one's 4-word runs.
COPIED_SHARE = 2 / 3
MAX_INDEXED_AUTHORS = 20_000

Run = tuple[str, str, str, str]


class Post(NamedTuple):
    """A review, question, answer or piece of product metadata."""

    text: str
    author: str | None = None
    day: int | None = None
    question_key: str | None = None
    question: str = ""  # Goes before an answer that serves as a fact: "Yes" alone says nothing.

    def in_full(self) -> str:
        return f"{self.question} {self.text}" if self.question else self.text


class Target(NamedTuple):
    """An example's answer, which its evidence must not give away."""

    row: int
    question_key: str
    answer_key: str
    day: int | None
    held_out: bool


def runs_of(key: str) -> Iterable[Run]:
    words = key.split()
    return zip(words, words[1:], words[2:], words[3:], strict=False)


class _OwnAnswers:
    """One author's examples, indexed so that a seller with thousands of them costs little."""

    def __init__(self, targets: list[Target]) -> None:
        self._by_text: dict[str, list[Target]] = defaultdict(list)
        self.by_question: dict[str | None, list[Target]] = defaultdict(list)
        self.targets = targets
        for target in targets:
            self._by_text[target.answer_key].append(target)
            self.by_question[target.question_key].append(target)
        self._by_run: dict[Run, list[int]] = defaultdict(list)
        self._run_counts: list[int] = []

    def _index_runs(self) -> None:
        for index, target in enumerate(self.targets):
            runs = set(runs_of(target.answer_key))
            self._run_counts.append(len(runs))
            for run in runs:
                self._by_run[run].append(index)

    def copied_by(self, key: str) -> list[Target]:
        equal = self._by_text.get(key, [])
        if len(equal) == len(self.targets):  # Most authors have one example, and this post is it.
            return equal
        if not self._run_counts:
            self._index_runs()
        runs = set(runs_of(key))
        known = filter(self._by_run.__contains__, runs)
        shared = Counter(chain.from_iterable(map(self._by_run.__getitem__, known)))
        reworded = [
            self.targets[index]
            for index, count in shared.items()
            if count >= COPIED_SHARE * min(len(runs), self._run_counts[index])
        ]
        return equal + reworded


class LeakGuard:
    def __init__(self, examples: pd.DataFrame, older_only: bool = False) -> None:
        self._older_only = older_only
        self._targets: dict[str | None, list[Target]] = defaultdict(list)
        self._indexes: dict[str | None, _OwnAnswers] = {}
        self._rows_by_question: dict[str | None, list[int]] = defaultdict(list)
        self._held_pairs: set[tuple[str | None, str]] = set()
        self._held_authors: set[str | None] = set()
        self._held_by_opening: dict[Run, list[str]] = defaultdict(list)
        rows = rows_of(examples, "split", "user_id", "question_key", "answer_key", "day")
        for row, (split, author, question, answer, day) in enumerate(rows):
            self._rows_by_question[question].append(row)
            if author:
                self._targets[author].append(Target(row, question, answer, day, split != "train"))
            if split != "train":
                self._held_pairs.add((question, answer))
                if author is not None:
                    self._held_authors.add(author)
                if answer.count(" ") + 1 >= DISTINCTIVE_WORDS:
                    opening = next(iter(runs_of(answer)))
                    self._held_by_opening[opening].append(answer)

    def repeats_held_out(self, key: str, author: str | None, question_key: str | None) -> bool:
        """Whether a text holds a validation or test answer, or is its author's rewording of one."""
        if (question_key, key) in self._held_pairs:
            return True
        openings = filter(self._held_by_opening.__contains__, runs_of(key))
        if any(answer in key for run in openings for answer in self._held_by_opening[run]):
            return True
        if author not in self._held_authors:
            return False
        return any(target.held_out for target in self._own(author).copied_by(key))

    def hidden_from(self, post: Post, as_history: bool) -> set[int] | None:
        """The rows of the examples that may not see the post, or None if no example may."""
        key = text_key(post.text)
        if self.repeats_held_out(key, post.author, post.question_key):
            return None
        thread = set()
        if post.question:
            if self.repeats_held_out(text_key(post.in_full()), None, None):
                return None
            thread = set(self._rows_by_question.get(post.question_key, []))
        if post.author not in self._targets:
            return thread
        own = self._own(post.author)
        hidden = own.copied_by(key) + own.by_question.get(post.question_key, [])
        if as_history and self._older_only:
            hidden += [target for target in own.targets if not _older(post.day, target.day)]
        return thread | {target.row for target in hidden}

    def _own(self, author: str | None) -> _OwnAnswers:
        if author not in self._indexes:
            if len(self._indexes) >= MAX_INDEXED_AUTHORS:
                self._indexes.clear()
            self._indexes[author] = _OwnAnswers(self._targets[author])
        return self._indexes[author]


def _older(day: int | None, than: int | None) -> bool:
    return day is not None and than is not None and day < than
