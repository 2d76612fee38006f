"""Answers that take no model. A system that loses to a fixed sentence has shown little."""

from random import Random

import pandas as pd

from pipeline.evaluation.metrics.rouge import Rouge
from pipeline.evaluation.stock import stock_answer

CONSTANT_SAMPLE, STOCK_SAMPLE = 200, 600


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
    return controls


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
