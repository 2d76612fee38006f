"""The embedding similarities of Liu et al. (2016), from -100 to 100."""

import numpy as np

from pipeline.evaluation.word_vectors import Vectors
from pipeline.evaluation.words import Words

SIMILARITIES = ("es_extrema", "es_greedy", "es_average")


def similarities(answer: Words, reference: Words, vectors: Vectors) -> dict[str, float]:
    """Words with no vector are left out, and a text with no other words scores 0."""
    one, other = (
        np.array([vectors[word] for word in text if word in vectors])
        for text in (answer, reference)
    )
    if not len(one) or not len(other):
        return dict.fromkeys(SIMILARITIES, 0.0)
    cosines = _unit(one) @ _unit(other).T
    return {
        "es_extrema": 100 * float(_unit(_extrema(one)) @ _unit(_extrema(other))),
        "es_greedy": 50 * float(cosines.max(0).mean() + cosines.max(1).mean()),
        "es_average": 100 * float(_unit(one.sum(0)) @ _unit(other.sum(0))),
    }


def _extrema(vectors: np.ndarray) -> np.ndarray:
    highest, lowest = vectors.max(0), vectors.min(0)
    return np.where(highest >= -lowest, highest, lowest)


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-12)
