"""A split that tests on every answer with a history, by cross-validation.

Such answers are too few to spare any. A history may hold its author's earlier test answers, so
all of a user's are in one fold.
"""

from collections import Counter, defaultdict

import pandas as pd
import pyarrow as pa

from pipeline.dataset.answers import drop, is_distinctive
from pipeline.dataset.params.select import SplitParams
from pipeline.dataset.split import group_column, short_hash, take_groups
from pipeline.errors import PageqaError
from pipeline.io.arrow import rows_of


def split_all_with_history(
    answers: pd.DataFrame, params: SplitParams, dropped: Counter[str]
) -> pd.DataFrame:
    """Add `split`. Validation has whole groups in which nobody `had_history`."""
    groups = answers[group_column(params)]
    tested = groups.isin(groups[answers["had_history"]])
    users = answers.loc[answers["testable"], "user_id"].nunique()
    if users < params.folds:
        raise PageqaError(
            f"only {users:,} users have an answer with a history, but split.folds is "
            f"{params.folds}. Relax the `history` params, or add history.categories."
        )
    sizes = Counter(groups[~tested].tolist())
    free = {key: sizes[key] for key in sorted(sizes, key=lambda key: short_hash(params.seed, key))}
    if sizes.total() <= params.valid:
        raise PageqaError(
            f"split.valid is {params.valid:,}, but only {sizes.total():,} answers are left to "
            "validate and train on. Lower it, or set split.test_on to with_history."
        )
    sides = pd.Series("train", answers.index).mask(tested, "test")
    sides = sides.mask(groups.isin(take_groups(free, params.valid, params.by)), "valid")
    answers = answers.assign(split=sides)
    return drop(answers, tested & ~answers["testable"], "held_out_without_history", dropped)


def with_folds(table: pa.Table, examples: pd.DataFrame, params: SplitParams) -> pa.Table:
    """Add each test example's `fold`, and the `kept_from` folds, whose fits may not learn from it.

    Those are its own, and any with an answer in its group or with its very words.
    """
    test = examples[examples["split"] == "test"]
    answered = Counter(test["user_id"].tolist())
    sizes, fold_of = [0] * params.folds, {}
    for user in sorted(answered, key=lambda user: (-answered[user], short_hash(params.seed, user))):
        fold_of[user] = sizes.index(min(sizes))
        sizes[fold_of[user]] += answered[user]

    columns = "user_id", group_column(params), "answer_key"
    in_group, with_words = defaultdict(set), defaultdict(set)
    for user, group, answer in rows_of(test, *columns):
        in_group[group].add(fold_of[user])
        if is_distinctive(answer):
            with_words[answer].add(fold_of[user])
    folds, kept_from = [], []
    for split, user, group, answer in rows_of(examples, "split", *columns):
        folds.append(fold_of[user] if split == "test" else None)
        kept_from.append(sorted(in_group[group] | with_words[answer]))
    table = table.append_column("fold", pa.array(folds, pa.int32()))
    return table.append_column("kept_from", pa.array(kept_from, pa.list_(pa.int32())))
