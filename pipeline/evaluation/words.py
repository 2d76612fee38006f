"""Text as the metrics other than ROUGE see it: the pipeline's own tokens, less punctuation."""

from functools import lru_cache
from itertools import chain

import pandas as pd

from pipeline.text.tokens import tokens_of
from pipeline.text.words import folded, has_word

Words = tuple[str, ...]


def words_in(line: str) -> Words:
    """Tokens stay whole, as word vectors know "n't" and "3.5" that way."""
    return tuple(filter(None, map(_as_word, line.split())))


@lru_cache(100_000)
def scored_words(text: str) -> Words:
    return words_in(tokens_of(text))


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


@lru_cache(100_000)
def _as_word(token: str) -> str:
    return "".join(folded(token).split()) if has_word(token) else ""
