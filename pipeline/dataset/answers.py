"""Which answers may become examples."""

from collections import Counter

import pandas as pd

from pipeline.dataset.params.select import HelpfulParams
from pipeline.text.words import length_in_words, words_of

# Texts with fewer words, such as "yes it does", can be equal by chance.
DISTINCTIVE_WORDS = 8


def text_key(text: str) -> str:
    """Equal for texts that differ only in case, spacing and punctuation."""
    return " ".join(words_of(text)) or text.casefold()


def key_length(key: str) -> float:
    return key.count(" ") + 1 if key.isascii() else length_in_words(key.split())


def is_distinctive(key: str) -> bool:
    return key_length(key) >= DISTINCTIVE_WORDS


def annotate(rows: pd.DataFrame, params: HelpfulParams) -> pd.DataFrame:
    """Add the keys that texts are compared by, and `helpful` by the paper's section 5.1."""
    keys = {text: text_key(text) for text in rows["question"].unique()}
    voted_up = rows["upvotes"] > params.upvote_share * rows["votes"]
    passes = (rows["votes"] >= params.min_votes) & voted_up
    return rows.assign(
        question_key=rows["question"].map(keys),
        answer_key=rows["answer"].fillna("").map(text_key),
        # In data without votes, every answer counts.
        helpful=rows["answer"].notna() & (passes | rows["votes"].isna()),
    )


def drop(
    answers: pd.DataFrame, unwanted: pd.Series, reason: str, dropped: Counter[str]
) -> pd.DataFrame:
    dropped[reason] += int(unwanted.sum())
    return answers[~unwanted]


def distinct_answers(rows: pd.DataFrame, dropped: Counter[str]) -> pd.DataFrame:
    """Each answer once. Of several copies, a helpful one with the most votes stays."""
    answers = rows[rows["answer"].notna()]
    answers = drop(
        answers, (answers["question"] == "") | (answers["answer"] == ""), "no_text", dropped
    )
    answers = answers.sort_values(
        ["helpful", "votes", "asin"], ascending=[False, False, True], kind="stable"
    )
    same = ["question_key", "answer_key", "user_id"]
    answers = drop(answers, answers.duplicated([*same, "asin"]), "duplicate", dropped)
    anonymous = answers["user_id"].isna() & answers["asker_id"].isna()
    by_chance = anonymous & ~answers["answer_key"].map(is_distinctive).astype(bool)
    relisted = answers.duplicated(same) & ~by_chance
    answers = drop(answers, relisted, "listed_under_another_product", dropped)
    return answers.sort_index()


def good_enough(
    answers: pd.DataFrame, train_on: str, dropped: Counter[str], exempt: pd.Series | bool = False
) -> pd.DataFrame:
    kept = answers["helpful"] | exempt
    if train_on == "helpful":
        return drop(answers, ~kept, "not_helpful", dropped)
    downvoted = answers["upvotes"] < answers["votes"] - answers["upvotes"]
    return drop(answers, downvoted & ~kept, "downvoted", dropped)
