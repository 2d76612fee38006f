"""A published model that gives texts of like meaning near vectors."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from pipeline.runtime.locks import ForkSafeLock
from pipeline.text.pretrained import load_pretrained

MAX_SUBWORDS, LENGTH_STEP = 96, 8
BATCH_SIZE = 8
MAX_REMEMBERED = 20_000  # About 20 MB.
MOST_NEIGHBOURS, LEAST_LIKENESS = 30, 0.35


class SentenceEncoder:
    def __init__(self, name: str, param: str, root: Path = Path()) -> None:
        """`param` is what gave the name, for an error message."""
        import torch

        from pipeline.training.hardware import uses_bf16

        self._tokenizer, self._model = load_pretrained("AutoModel", name, param, root)
        if uses_bf16("auto", torch.device("cpu")):
            self._model.bfloat16()
        self._remembered: dict[int, np.ndarray] = {}
        self._lock = ForkSafeLock()
        self.neighbours = lru_cache(10_000)(self._neighbours)

    def vectors(self, texts: Sequence[str]) -> np.ndarray:
        """[texts, width], each of length 1. A product's texts recur, so they are kept."""
        with self._lock.held():  # The tokenizer is not safe to share between threads.
            if len(self._remembered) > MAX_REMEMBERED:
                self._remembered.clear()
            new = sorted({text for text in texts if hash(text) not in self._remembered})
            new.sort(key=len)
            for start in range(0, len(new), BATCH_SIZE):
                batch = new[start : start + BATCH_SIZE]
                self._remembered.update(zip(map(hash, batch), self._run(batch), strict=True))
            return np.array([self._remembered[hash(text)] for text in texts], np.float32)

    @cached_property
    def words(self) -> dict[str, int]:
        """The whole words of its vocabulary, which serve as a dictionary, and their ids."""
        vocabulary = sorted(self._tokenizer.get_vocab().items())
        return {word: id for word, id in vocabulary if word.isalnum() and word.isascii()}

    def save(self, folder: Path) -> None:
        self._model.save_pretrained(folder)
        self._tokenizer.save_pretrained(folder)

    def _neighbours(self, word: str) -> dict[str, float]:
        """Words of like meaning, by their embeddings alone, with weights from 0 to 1."""
        if word not in self.words:
            return {}
        names, table = self._word_table
        likeness = table @ table[names.searchsorted(word)]
        nearest = np.argsort(-likeness)[:MOST_NEIGHBOURS]
        weights = (likeness[nearest] - LEAST_LIKENESS) / (1 - LEAST_LIKENESS)
        pairs = zip(names[nearest].tolist(), weights.tolist(), strict=True)
        return {other: weight for other, weight in pairs if weight > 0}

    @cached_property
    def _word_table(self) -> tuple[np.ndarray, np.ndarray]:
        embeddings = self._model.get_input_embeddings().weight.detach()
        table = embeddings[list(self.words.values())].float().numpy()
        table -= table.mean(0)
        table /= np.linalg.norm(table, axis=1, keepdims=True)
        return np.array(list(self.words)), table

    def _run(self, texts: list[str]) -> Any:
        import torch

        inputs = self._tokenizer(
            texts,
            padding=True,
            pad_to_multiple_of=LENGTH_STEP,
            truncation=True,
            max_length=MAX_SUBWORDS,
            split_special_tokens=True,
            return_tensors="pt",
        )
        with torch.inference_mode():
            states = self._model(**inputs).last_hidden_state.float()
        total = (states * inputs["attention_mask"][..., None]).sum(1)
        return torch.nn.functional.normalize(total).half().numpy()
