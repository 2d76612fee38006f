"""Signs that a model has not learnt to write, so that nothing passes it off as trained."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import chain

from pipeline.dataset.vectors import Example
from pipeline.models.base import Generator

FEWEST_STEPS = 100
FEWEST_ANSWERS = 1000  # To learn a language from. A pretrained model knows one.
LEAST_GAIN = 0.1  # Of the validation NLL that word frequencies alone would get.


def why_undertrained(
    model: Generator, train: Sequence[Example], valid: Sequence[Example], steps: int, nll: float
) -> str:
    """Empty if there is no sign of it."""
    is_new = not model.parts.pretrained
    if is_new and len(train) < FEWEST_ANSWERS:
        return (
            f"it learnt from only {len(train):,} answers, and needs {FEWEST_ANSWERS:,} or more. "
            "The system `grounded` needs none"
        )
    if steps < FEWEST_STEPS:
        return f"it was trained for only {steps} steps"
    baseline = unigram_nll(train, valid, model.vocab_size)
    if nll > (1 - LEAST_GAIN) * baseline:
        return (
            f"its validation NLL of {nll:.2f} is little or no better than the {baseline:.2f} of "
            "word frequencies alone"
        )
    return ""


def unigram_nll(train: Sequence[Example], valid: Sequence[Example], vocab_size: int) -> float:
    """With one added to each count. A word past the vocabulary counts as unseen."""
    counts = Counter(id for example in train for id in example.answer if id < vocab_size)
    total = counts.total() + vocab_size
    ids = list(chain.from_iterable(example.answer for example in valid))
    return -sum(math.log((counts[id] + 1) / total) for id in ids) / len(ids)
