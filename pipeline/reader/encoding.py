"""A question and a fact as the reader's input, in training and in use alike."""

import math
import re
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from pipeline.facts import Fact
from pipeline.text.words import one_edit_from, words_of

# In subwords. A longer text loses its middle, as people ask and conclude at either end.
LONGEST_QUESTION, LONGEST_PAST_QUESTION, LONGEST_FACT = 64, 36, 150
LENGTH_STEP = 8  # On a CPU, torch compiles and keeps kernels for each shape that it meets.
UNKNOWN = 200_000  # Past the end of the vocabulary.
_LONG_WORD = re.compile(r"\b[A-Za-z]{6,20}\b")


class Encoder:
    def __init__(self, tokenizer: Any) -> None:
        self._tokenizer = tokenizer
        self._start, self._end = map(tokenizer.token_to_id, ("[CLS]", "[SEP]"))

    def encode(self, question: str, fact: Fact) -> list[int]:
        """The fact comes first, as the premise did for the base model."""
        past = self._ids(fact.question, LONGEST_PAST_QUESTION) if fact.question else []
        is_named = not fact.variant or fact.variant in fact.text
        text = fact.text if is_named else f"Variant: {fact.variant}. {fact.text}"
        said, asked = self._ids(text, LONGEST_FACT), self._ids(question, LONGEST_QUESTION)
        return [self._start, *past, *said, *asked]

    def respelt(self, question: str, facts: Sequence[Fact]) -> str:
        """A word that it does not know becomes one that the facts use, if a letter parts them."""
        used = {word for fact in facts for word in words_of(fact.in_full)}

        def meant(typed: re.Match[str]) -> str:
            word = typed[0].lower()
            near = [] if self._knows(word) else sorted(used.intersection(one_edit_from(word)))
            return next(filter(self._knows, near), typed[0])

        return _LONG_WORD.sub(meant, question)

    def properness(self, word: str) -> float:
        """Above 1 if it is mostly written with capitals. The vocabulary has the commonest first."""
        lower, *others = (
            self._tokenizer.token_to_id(f"▁{each}") or UNKNOWN
            for each in (word.lower(), word.title(), word.upper())
        )
        is_new_name = lower == UNKNOWN and not word.islower()
        return math.inf if is_new_name else lower / min(others)

    def _knows(self, word: str) -> bool:
        return self._tokenizer.token_to_id(f"▁{word}") is not None

    def _ids(self, text: str, limit: int) -> list[int]:
        # In lower case, shouting reads as other text does, and a typed "[SEP]" stays text.
        ids = self._tokenizer.encode(text.lower(), add_special_tokens=False).ids
        if len(ids) > limit:
            ids = ids[: limit // 2] + ids[-limit // 2 :]
        return [*ids, self._end]


def padded(rows: Sequence[Sequence[int]], device: torch.device) -> tuple[Tensor, Tensor]:
    """The ids, and which of them are tokens."""
    length = math.ceil(max(map(len, rows)) / LENGTH_STEP) * LENGTH_STEP
    ids = torch.tensor([[*row, *[-1] * (length - len(row))] for row in rows])
    return ids.clamp(min=0).to(device), (ids >= 0).to(device)
