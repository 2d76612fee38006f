"""Text that only a broken or untrained model would write."""

from itertools import pairwise

from pipeline.text.words import is_unspaced, words_of

FEWEST_WORDS, FEWEST_STUTTERS = 5, 2
STUTTERS = 0.2  # The share of words that repeat the one before.
LEAST_DISTINCT = 1 / 3


def is_degenerate(text: str) -> bool:
    """As in "internet internet internet an to to", or a text with no word at all."""
    words = words_of(text)
    if len(words) < FEWEST_WORDS or is_unspaced(words[0]):
        return not words
    stutters = sum(one == other and not one.isdigit() for one, other in pairwise(words))
    is_repetitive = len(set(words)) < LEAST_DISTINCT * len(words)
    return is_repetitive or stutters >= max(FEWEST_STUTTERS, STUTTERS * len(words))
