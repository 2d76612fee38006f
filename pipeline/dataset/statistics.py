"""The figures of Table 2."""

import pyarrow as pa
import pyarrow.compute as pc

from pipeline.corpus.sources import SPLITS
from pipeline.facts import Source


def describe_splits(examples: pa.Table) -> dict[str, dict[str, float | None]]:
    splits = {split: examples.filter(pc.equal(examples["split"], split)) for split in SPLITS}
    known = splits["train"]["user_id"].drop_null().unique()
    return {split: _describe(rows, known) for split, rows in splits.items()}


def _describe(examples: pa.Table, training_users: pa.Array) -> dict[str, float | None]:
    def mean(values: pa.ChunkedArray) -> float:
        return round(pc.mean(values).as_py(), 3)

    def mean_length(column: str) -> float:
        return mean(pc.add(pc.count_substring(examples[column], " "), 1))

    sources = list(map(set, examples["facts_sources"].to_pylist()))
    is_known = pc.is_in(examples["user_id"], training_users)
    has_ids = not examples["asin"].null_count
    return {
        "examples": len(examples),
        "question_length": mean_length("question_tokens"),
        "answer_length": mean_length("answer_tokens"),
        "users": pc.count_distinct(examples["user_id"]).as_py() if has_ids else None,
        "history_posts": mean(examples["history_posts"]) if has_ids else None,
        "with_facts": mean(pa.array(bool(each - {Source.TITLE}) for each in sources)),
        "with_title_only": mean(pa.array(each == {Source.TITLE} for each in sources)),
        "with_history": mean(pc.greater(pc.list_value_length(examples["history"]), 0)),
        "by_training_users": mean(is_known) if has_ids else None,
    }
