"""What an example may not see. A leak here would look like a very good model."""

from collections import defaultdict

import pandas as pd

from pipeline.dataset.answers import is_distinctive, text_key
from pipeline.dataset.copies import OwnAnswers, Phrases
from pipeline.facts import Fact
from pipeline.io.arrow import rows_of

MAX_INDEXED_AUTHORS = 20_000


class LeakGuard:
    def __init__(self, examples: pd.DataFrame, has_folds: bool = False) -> None:
        self._answers: dict[str | None, set[str]] = defaultdict(set)  # By author.
        self._held_answers: dict[str | None, set[str]] = defaultdict(set)
        self._held_pairs: set[tuple[str | None, str]] = set()
        self._indexes: dict[str | None, OwnAnswers] = {}
        test = examples[(examples["split"] == "test") & has_folds]
        self._in_folds = set(rows_of(test, "user_id", "answer_key"))
        rows = rows_of(examples, "split", "user_id", "question_key", "answer_key")
        for split, author, question, answer in rows:
            if author:
                self._answers[author].add(answer)
            if split != "train":
                self._held_pairs.add((question, answer))
                if author:
                    self._held_answers[author].add(answer)
        self._distinctive = Phrases(
            answer for _, answer in self._held_pairs if is_distinctive(answer)
        )

    def repeats_held_out(self, key: str, author: str | None, question_key: str | None) -> bool:
        """Whether a text holds a validation or test answer, or is its author's rewording of one."""
        if (question_key, key) in self._held_pairs or self._distinctive.found_in(key):
            return True
        held = self._held_answers.get(author)
        return held is not None and not held.isdisjoint(self.copied_by(key, author))

    def withholds(self, post: Fact, key: str, question_key: str | None, is_history: bool) -> bool:
        """Whether no example at all may see the post, whose text has this key."""
        if is_history and (post.user_id, key) in self._in_folds:
            return False  # Only its author's other answers see it, and they are in its fold.
        if post.question and self._distinctive.found_in(text_key(post.in_full)):
            return True
        return self.repeats_held_out(key, post.user_id, question_key)

    def copied_by(self, key: str, author: str | None) -> set[str]:
        """The answers, among the author's own examples, that their text gives away."""
        answers = self._answers.get(author)
        if not answers:
            return set()
        if len(answers) == 1 and key in answers:  # Most authors have one example, and this is it.
            return answers
        if author not in self._indexes:
            if len(self._indexes) >= MAX_INDEXED_AUTHORS:
                self._indexes.clear()
            self._indexes[author] = OwnAnswers(answers)
        return self._indexes[author].copied_by(key)
