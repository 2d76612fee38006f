"""Answers that take no text generator. A system that loses to one of them has shown little."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import chain, pairwise
from random import Random

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pipeline.evaluation.metrics.rouge import Rouge, rouge_tokens
from pipeline.evaluation.negation import flip_negation
from pipeline.evaluation.plan import TOP_HISTORY
from pipeline.grounding.prior import QuestionPrior
from pipeline.grounding.verdicts import opening_verdict, statement_of
from pipeline.text.sentences import sentences_of

CONSTANT_SAMPLE, STOCK_SAMPLE = 200, 600
CANDIDATES, MOST_SENTENCES = 1500, 8
Gram = tuple[str, ...]


def sample_answers(train: pd.DataFrame, test: pd.DataFrame, size: int) -> list[str]:
    """Helpful ones first, if the test set has no others. Ids are hashes, so the order is random."""
    ordered = train[train["answer"] != ""].sort_values("example_id")
    if test["helpful"].all():
        ordered = ordered.sort_values("helpful", ascending=False, kind="stable")
    return ordered["answer"].head(size).tolist()


def constant_answer(sample: list[str]) -> str:
    """The answer with the best mean ROUGE-1 against the others."""
    rouge, totals = Rouge(("rouge1",)), [0.0] * len(sample)
    for one, answer in enumerate(sample):
        for other in range(one):
            score = rouge(answer, sample[other])["rouge1"]  # F1 is symmetric.
            totals[one] += score
            totals[other] += score
    return sample[totals.index(max(totals))]


def control_answers(train: pd.DataFrame, test: pd.DataFrame) -> dict[str, pd.Series | pd.DataFrame]:
    """Each control's answers, indexed as `test` is."""
    constant = constant_answer(sample_answers(train, test, CONSTANT_SAMPLE))
    words = constant.split()
    half = " ".join(words[: (len(words) + 1) // 2])
    controls: dict[str, pd.Series | pd.DataFrame] = {
        "echo": test["question"],
        "yes_echo": "Yes, " + test["question"],
        "question_only": question_only(train, test),
        "constant": pd.Series(constant, test.index),
        "echo_constant": test["question"] + f" {half}",
        "stock": pd.Series(stock_answer(sample_answers(train, test, STOCK_SAMPLE)), test.index),
    }
    # Without ids, two equal questions may be about different products.
    if test["asin"].notna().all():
        controls["other_answer"] = other_answers(test)
    controls["always_yes"] = pd.Series("Yes.", test.index)
    if "labels" in test.columns:
        controls["random_fact"] = random_facts(test)
    return controls | {TOP_HISTORY: top_history(test)}


def top_history(examples: pd.DataFrame) -> pd.Series:
    return examples["history"].map(lambda snippets: next(iter(snippets), "")).astype(str)


def question_only(train: pd.DataFrame, test: pd.DataFrame) -> pd.DataFrame:
    """Like a cross-validated system, it learns from the other test folds too."""
    if "fold" not in test.columns or test["fold"].isna().any():
        return _guessed(train, test["question"])
    kept_from = test.get("kept_from", test["fold"].map(lambda fold: [fold]))
    parts = []
    for fold, part in test.groupby("fold"):
        others = test[[fold not in folds for folds in kept_from]]
        parts.append(_guessed(pd.concat([train, others]), part["question"]))
    return pd.concat(parts)


def _guessed(train: pd.DataFrame, questions: pd.Series) -> pd.DataFrame:
    """It says yes where that is likelier than usual. Past a half, it would hardly ever say no."""
    verdicts = train["answer"].map(opening_verdict)
    known = verdicts.notna()
    says_yes = (verdicts[known] == "yes").tolist()
    prior = QuestionPrior.fit(train.loc[known, "question"].tolist(), says_yes)
    chances = prior.chances(questions.tolist())
    # Rounded, so that a prior that learnt only the share always says yes.
    usual = round((sum(says_yes) + 1) / (len(says_yes) + 2), 6)
    answers = [
        _restated(question, round(chance, 6) >= usual)
        for question, chance in zip(questions, chances, strict=True)
    ]
    return pd.DataFrame({"answer": answers, "yes_chance": chances}, questions.index)


def _restated(question: str, is_yes: bool) -> str:
    statement = statement_of(question)
    if statement is None:
        return f"{'Yes' if is_yes else 'No'}, {question}"
    return f"Yes, {statement}." if is_yes else f"No, {flip_negation(statement) or statement}."


def random_facts(test: pd.DataFrame) -> pd.DataFrame:
    """The facts in a seeded random order, with the first as the answer."""
    rows = []
    for example_id, facts in test["facts"].items():
        order = Random(example_id).sample(range(len(facts)), len(facts))
        text = facts[order[0]] if order else ""
        rows.append({"answer": text, "citations": order[:1], "ranking": order})
    return pd.DataFrame(rows, test.index)


def other_answers(test: pd.DataFrame) -> pd.Series:
    """The next test answer to the same question by someone else, for the examples that have one."""
    found = pd.Series(None, test.index, dtype=object)
    for _, group in test.groupby("question_id"):
        rows = list(zip(group.index, group["user_id"], group["answer"], strict=True))
        for index, (example_id, user, _) in enumerate(rows):
            rest = rows[index + 1 :] + rows[:index]
            others = (text for _, author, text in rest if pd.isna(user) or author != user)
            found[example_id] = next(others, None)
    return found.dropna()


def stock_answer(answers: Sequence[str]) -> str:
    """Of training sentences, add the one that most raises ROUGE-1 and ROUGE-2, until none does."""
    sentences = list(dict.fromkeys(chain.from_iterable(map(sentences_of, answers))))[:CANDIDATES]
    tokens = {sentence: rouge_tokens(sentence) for sentence in sentences}
    references = _References(answers)
    chosen: list[str] = []
    best = 0.0
    while len(chosen) < MOST_SENTENCES:
        so_far = [token for sentence in chosen for token in tokens[sentence]]
        scores = {
            each: references.score(so_far + tokens[each]) for each in tokens if each not in chosen
        }
        if not scores or max(scores.values()) <= best:
            break
        chosen.append(max(scores, key=scores.__getitem__))
        best = scores[chosen[-1]]
    return " ".join(chosen)


class _References:
    def __init__(self, answers: Sequence[str]) -> None:
        tokens = list(map(rouge_tokens, answers))
        lengths = np.array(list(map(len, tokens)))
        self._sizes = np.stack([lengths, np.maximum(lengths - 1, 0)])  # Of unigrams and bigrams.
        # [answers]: how often each holds the n-gram.
        self._counts: dict[Gram, NDArray[np.int16]] = defaultdict(
            lambda: np.zeros(len(answers), np.int16)
        )
        for row, words in enumerate(tokens):
            for gram, count in _grams(words).items():
                self._counts[gram][row] = count

    def score(self, words: list[str]) -> float:
        shared = np.zeros(self._sizes.shape, np.int16)
        for gram, count in _grams(words).items():
            if gram in self._counts:
                shared[len(gram) - 1] += np.minimum(self._counts[gram], count)
        sizes = self._sizes + np.array([[len(words)], [len(words) - 1]])
        return float((2 * shared / np.maximum(sizes, 1)).mean())


def _grams(words: list[str]) -> Counter[Gram]:
    return Counter(chain(zip(words), pairwise(words)))
