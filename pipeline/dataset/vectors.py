"""Examples as the models read them."""

from dataclasses import dataclass, fields
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from pipeline.rows import rows_of

_IDS = pa.list_(pa.int32())
VECTORS = pa.schema(
    {
        "split": pa.string(),
        "example_id": pa.string(),
        "question": _IDS,
        "answer": _IDS,
        "facts": pa.list_(_IDS),
        "history": pa.list_(_IDS),
        "bow_words": _IDS,
        "bow_counts": _IDS,
        "unknown": pa.list_(pa.string()),
    }
)


@dataclass(frozen=True, slots=True)
class Example:
    example_id: str
    question: list[int]
    answer: list[int]  # Ends with EOS, unless it was cut short.
    facts: list[list[int]]
    history: list[list[int]]
    bow_words: list[int]  # Places in Vocabulary.bow_words.
    bow_counts: list[int]
    unknown: list[str]  # The words behind the ids past the vocabulary.


def read_examples(path: Path, split: str) -> list[Example]:
    table = pq.read_table(path, filters=[("split", "=", split)])
    return [Example(*row) for row in rows_of(table, *(field.name for field in fields(Example)))]
