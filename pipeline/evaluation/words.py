"""Text as the metrics other than ROUGE see it: the pipeline's own tokens, less punctuation."""

from functools import lru_cache
from itertools import chain

import pandas as pd

from pipeline.dataset.tokens import pieces_of, token_line

Words = tuple[str, ...]


def words_in(line: str) -> Words:
    return tuple(token for token in line.split() if token.isalnum() or any(map(str.isalnum, token)))


@lru_cache(100_000)
def words_of(text: str) -> Words:
    return words_in(token_line(pieces_of(text)))


def training_text(examples: pd.DataFrame) -> list[Words]:
    """Each distinct question, answer and snippet of the training examples."""
    train = examples[examples["split"] == "train"]
    lines = chain(
        train["question_tokens"],
        train["answer_tokens"],
        *train["facts_tokens"],
        *train["history_tokens"],
    )
    return [words_in(line) for line in sorted(set(lines))]
