"""A seeded split that keeps related answers on one side."""

from collections import Counter
from hashlib import blake2b

import pandas as pd

from pipeline.dataset.answers import drop
from pipeline.dataset.params.select import SplitParams
from pipeline.errors import PageqaError

ADVICE = "Lower split.valid or split.test, or relax helpful.min_votes or history.required."
# By `split.test_on`: what may be held out, and why the other answers of a held-out group go.
TESTABLE = {
    "helpful": ("helpful answers", "held_out_but_not_helpful"),
    "with_history": ("answers with a history", "held_out_without_history"),
}


def short_hash(*parts: object) -> str:
    return blake2b("\n".join(map(str, parts)).encode(), digest_size=8).hexdigest()


def group_column(params: SplitParams) -> str:
    return "question_key" if params.by == "question" else "parent_asin"


def split_answers(
    answers: pd.DataFrame, params: SplitParams, dropped: Counter[str]
) -> pd.DataFrame:
    """Add `split`, with exactly `params.valid` and `params.test` testable answers held out."""
    groups = answers[group_column(params)]
    sizes = Counter(groups[answers["testable"]].tolist())
    wanted = {"test": params.test, "valid": params.valid}
    kind, reason = TESTABLE[params.test_on]
    if sizes.total() < sum(wanted.values()):
        message = (
            f"only {sizes.total():,} {kind} remain, but split.valid + split.test is "
            f"{sum(wanted.values()):,}. {ADVICE}"
        )
        if not sizes and params.test_on == "helpful":
            message += " If your own table has no real votes, leave its vote columns out."
        raise PageqaError(message)
    # Ordering by hash makes the split independent of the order of the file.
    free = {key: sizes[key] for key in sorted(sizes, key=lambda key: short_hash(params.seed, key))}
    sides = {}
    for side, count in wanted.items():
        for key in take_groups(free, count, params.by):
            sides[key] = side

    answers = answers.assign(split=[sides.get(key, "train") for key in groups.tolist()])
    answers = drop(answers, (answers["split"] != "train") & ~answers["testable"], reason, dropped)
    rank = answers.sort_values("example_id").groupby("split").cumcount().sort_index()
    return drop(answers, rank >= answers["split"].map(wanted), "held_out_surplus", dropped)


def take_groups(free: dict[str, int], count: int, unit: str) -> list[str]:
    """Remove groups from `free` until they hold `count` answers, overshooting only if need be."""
    taken = []
    for key, size in list(free.items()):
        if size <= count:
            count -= free.pop(key)
            taken.append(key)
    if count and not free:
        raise PageqaError(f"the answers to test on come from too few {unit}s to split. {ADVICE}")
    if count:
        smallest = min(free, key=free.__getitem__)
        del free[smallest]
        taken.append(smallest)
    return taken
