"""How good the answers are, on a shop's own past questions."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from scipy.stats import binomtest

from pipeline.answering.evidence import Withholds
from pipeline.answering.messages import MAX_QUESTION_CHARS, Answer, Query
from pipeline.answering.responder import Responder
from pipeline.answering.trained import Trained
from pipeline.dataset.answers import is_distinctive, text_key
from pipeline.dataset.copies import OwnAnswers
from pipeline.errors import PageqaError
from pipeline.facts import Fact, digest
from pipeline.grounding.verdicts import agreed_verdict, statement_of
from pipeline.runtime.progress import progress
from pipeline.store.reading import Store
from pipeline.store.settings import merged
from pipeline.training.params import RunSettings

THRESHOLDS = (0, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
SIDES = ("yes", "no")


class Thread(NamedTuple):
    product: str
    question: str
    answers: list[str]

    @property
    def verdict(self) -> str | None:
        return agreed_verdict(self.answers) if statement_of(self.question) else None

    def withholds(self) -> Withholds:
        """Its own answers, and any post that repeats most of one."""
        question = text_key(self.question)
        answers = OwnAnswers(set(filter(is_distinctive, map(text_key, self.answers))))

        def is_withheld(post: Fact) -> bool:
            is_in_thread = bool(post.question) and text_key(post.question) == question
            return is_in_thread or bool(answers.copied_by(text_key(post.text)))

        return is_withheld


class Trial(NamedTuple):
    thread: Thread
    answer: Answer

    def is_given_at(self, threshold: float) -> bool:
        confidence = self.answer.confidence
        has_text = not self.answer.abstained and bool(self.answer.answer)
        return has_text and (confidence is None or confidence >= threshold)


def past_threads(store: Store, limit: int) -> list[Thread]:
    """A sample that stays much the same as the store grows. A limit of 0 takes them all."""
    rows = defaultdict(list)
    for product, question, answer in store.past_answers():
        if len(question) <= MAX_QUESTION_CHARS:
            rows[product, text_key(question)].append((question, answer))
    if not rows:
        raise PageqaError(f"{store.folder} has no past answers. Index a table named answers.")
    sample = sorted(rows, key=lambda key: digest(*key))[: limit or None]
    return [Thread(key[0], rows[key][0][0], [answer for _, answer in rows[key]]) for key in sample]


def run_trials(trained: Trained, store: Store, threads: Sequence[Thread]) -> Iterator[Trial]:
    """Nothing is declined for want of confidence, so that one run serves every threshold."""
    if "grounded" in trained.params:
        trained = replace(trained, params=merged(trained.params, {"grounded": {"threshold": 0}}))
    responder = Responder(trained, lambda: store, RunSettings())
    for thread in progress("check", len(threads), "question", iterable=threads):
        query = Query(thread.question, thread.product)
        yield Trial(thread, responder.answer_batch([query], thread.withholds())[0])


def by_threshold(trials: Sequence[Trial], in_use: float | None) -> list[dict[str, Any]]:
    """`in_use` is the store's own threshold, or None for a system that has none."""
    rows = []
    for threshold in [0] if in_use is None else sorted({*THRESHOLDS, in_use}):
        given = [trial for trial in trials if trial.is_given_at(threshold)]
        pairs = [(trial.answer.verdict, trial.thread.verdict) for trial in given]
        compared = [(ours, theirs) for ours, theirs in pairs if {ours, theirs} <= set(SIDES)]
        rows.append(
            {
                "threshold": threshold,
                "in_use": threshold == in_use,
                "answered": len(given),
                "coverage": len(given) / len(trials),
                "verdicts": len(compared),
                "agreement": share([ours == theirs for ours, theirs in compared]),
                "always_yes": share([theirs == "yes" for _, theirs in compared]),
            }
        )
    return rows


def share(hits: Sequence[bool]) -> dict[str, float] | None:
    """With Wilson's 95% interval."""
    if not hits:
        return None
    low, high = binomtest(sum(hits), len(hits)).proportion_ci(method="wilson")
    return {"mean": sum(hits) / len(hits), "low": float(low), "high": float(high)}
