"""The strongest fixed answer: training sentences, chosen for how well they suit any question."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import chain, pairwise

import numpy as np
from numpy.typing import NDArray

from pipeline.evaluation.metrics.rouge import rouge_tokens
from pipeline.text.sentences import sentences_of

CANDIDATES, MOST_SENTENCES = 1500, 8
Gram = tuple[str, ...]


def stock_answer(answers: Sequence[str]) -> str:
    """Add the sentence that most raises the mean of ROUGE-1 and ROUGE-2, until none does."""
    sentences = list(dict.fromkeys(chain.from_iterable(map(sentences_of, answers))))[:CANDIDATES]
    tokens = {sentence: rouge_tokens(sentence) for sentence in sentences}
    references = _References(answers)
    chosen: list[str] = []
    best = 0.0
    while len(chosen) < MOST_SENTENCES:
        so_far = [token for sentence in chosen for token in tokens[sentence]]
        scores = {
            each: references.score(so_far + tokens[each]) for each in tokens if each not in chosen
        }
        if not scores or max(scores.values()) <= best:
            break
        chosen.append(max(scores, key=scores.__getitem__))
        best = scores[chosen[-1]]
    return " ".join(chosen)


class _References:
    def __init__(self, answers: Sequence[str]) -> None:
        tokens = list(map(rouge_tokens, answers))
        lengths = np.array(list(map(len, tokens)))
        self._sizes = np.stack([lengths, np.maximum(lengths - 1, 0)])  # Of unigrams and bigrams.
        # [answers]: how often each holds the n-gram.
        self._counts: dict[Gram, NDArray[np.int16]] = defaultdict(
            lambda: np.zeros(len(answers), np.int16)
        )
        for row, words in enumerate(tokens):
            for gram, count in _grams(words).items():
                self._counts[gram][row] = count

    def score(self, words: list[str]) -> float:
        shared = np.zeros(self._sizes.shape, np.int16)
        for gram, count in _grams(words).items():
            if gram in self._counts:
                shared[len(gram) - 1] += np.minimum(self._counts[gram], count)
        sizes = self._sizes + np.array([[len(words)], [len(words) - 1]])
        return float((2 * shared / np.maximum(sizes, 1)).mean())


def _grams(words: list[str]) -> Counter[Gram]:
    return Counter(chain(zip(words), pairwise(words)))
