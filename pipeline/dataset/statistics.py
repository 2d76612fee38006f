"""The figures of Table 2."""

import pyarrow as pa
import pyarrow.compute as pc

from pipeline.corpus.sources import SPLITS


def describe_splits(examples: pa.Table) -> dict[str, dict[str, float | None]]:
    return {
        split: _describe(examples.filter(pc.equal(examples["split"], split))) for split in SPLITS
    }


def _describe(examples: pa.Table) -> dict[str, float | None]:
    def mean(values: pa.ChunkedArray) -> float:
        return round(pc.mean(values).as_py(), 3)

    def share_with(column: str) -> float:
        return mean(pc.greater(pc.list_value_length(examples[column]), 0))

    def mean_length(column: str) -> float:
        return mean(pc.add(pc.count_substring(examples[column], " "), 1))

    has_ids = not examples["asin"].null_count
    return {
        "examples": len(examples),
        "question_length": mean_length("question_tokens"),
        "answer_length": mean_length("answer_tokens"),
        "users": pc.count_distinct(examples["user_id"]).as_py() if has_ids else None,
        "history_posts": mean(examples["history_posts"]) if has_ids else None,
        "with_facts": share_with("facts"),
        "with_history": share_with("history"),
    }
