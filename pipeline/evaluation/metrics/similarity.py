"""The embedding similarities of Liu et al. (2016), from -100 to 100."""

from abc import ABC, abstractmethod

import numpy as np

from pipeline.evaluation.metrics.base import Metric, Prediction
from pipeline.evaluation.words import scored_words


class _Similarity(Metric, ABC):
    def score(self, prediction: Prediction) -> float:
        """Words with no vector are left out, and a text with no other words scores 0."""
        answer = self._vectors_of(prediction.text)
        reference = self._vectors_of(prediction.example["answer"])
        return self.compare(answer, reference) if len(answer) and len(reference) else 0.0

    @abstractmethod
    def compare(self, answer: np.ndarray, reference: np.ndarray) -> float:
        """Each is [words, dimensions]."""

    def _vectors_of(self, text: str) -> np.ndarray:
        vectors = self.background.word_vectors
        return np.array([vectors[word] for word in scored_words(text) if word in vectors])


class Extrema(_Similarity):
    def compare(self, answer: np.ndarray, reference: np.ndarray) -> float:
        return 100 * float(_unit(_extrema(answer)) @ _unit(_extrema(reference)))


class Greedy(_Similarity):
    def compare(self, answer: np.ndarray, reference: np.ndarray) -> float:
        cosines = _unit(answer) @ _unit(reference).T
        return 50 * float(cosines.max(0).mean() + cosines.max(1).mean())


class Average(_Similarity):
    def compare(self, answer: np.ndarray, reference: np.ndarray) -> float:
        return 100 * float(_unit(answer.sum(0)) @ _unit(reference.sum(0)))


def _extrema(vectors: np.ndarray) -> np.ndarray:
    highest, lowest = vectors.max(0), vectors.min(0)
    return np.where(highest >= -lowest, highest, lowest)


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-12)
