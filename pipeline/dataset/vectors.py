"""Examples as the models read them."""

from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from pipeline.io.arrow import TEXT, TEXTS, rows_of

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
        "unknown": TEXTS,
        "helpful": pa.bool_(),
        "upvotes": pa.int32(),
        "question_text": TEXT,
        "answer_text": TEXT,
        "facts_text": TEXTS,
        "history_text": TEXTS,
    }
)


class Texts(NamedTuple):
    """As written, for a model with its own tokens. They end where the ids do."""

    question: str
    answer: str
    facts: list[str]
    history: list[str]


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
    helpful: bool = True
    upvotes: int = 0
    texts: Texts | None = None

    def as_row(self, split: str) -> tuple[Any, ...]:
        """With the columns of `VECTORS`."""
        assert self.texts
        return split, *(getattr(self, name) for name in _COLUMNS), *self.texts


_COLUMNS = [field.name for field in fields(Example) if field.name != "texts"]
_TEXT_COLUMNS = [f"{name}_text" for name in Texts._fields]


def read_examples(path: Path, split: str, with_texts: bool = False) -> list[Example]:
    columns = _COLUMNS + _TEXT_COLUMNS if with_texts else _COLUMNS
    table = pq.read_table(path, columns=columns, filters=[("split", "=", split)])
    examples = [Example(*row) for row in rows_of(table, *_COLUMNS)]
    if not with_texts:
        return examples
    texts = (Texts(*row) for row in rows_of(table, *_TEXT_COLUMNS))
    return [replace(example, texts=text) for example, text in zip(examples, texts, strict=True)]
