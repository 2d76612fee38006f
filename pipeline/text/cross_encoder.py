"""A published model that reads two texts together, for relevance or for entailment."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from pipeline.errors import PageqaError
from pipeline.text.pretrained import load_pretrained

MAX_SUBWORDS = 160  # Of a pair. The longer text is cut first.
BATCH_SIZE = 8  # Small batches of like length waste little on padding.
MAX_REMEMBERED = 50_000
NLI_LABELS = ("entailment", "neutral", "contradiction")
# Their heads read only the first token, and their layers have the same parts.
BERT_LIKE = ("bert", "electra", "deberta-v2")
Pair = tuple[str, str]


class CrossEncoder:
    def __init__(self, name: str, param: str, device: str, root: Path = Path()) -> None:
        """`param` is what gave the name, for an error message."""
        from pipeline.training.hardware import pick_device

        self._place, kind = f"{param}: {name}", "AutoModelForSequenceClassification"
        self._tokenizer, model = load_pretrained(kind, name, param, root)
        self._model: Any = model.to(pick_device(device))
        _trim_last_layer(self._model)
        self._remembered: dict[Pair, np.ndarray] = {}

    def relevance(self, pairs: Sequence[Pair]) -> np.ndarray:
        """The log-odds that each text answers its question."""
        if self._model.config.num_labels > 2:
            raise PageqaError(f"{self._place} is no ranker: it gives several scores for a text")
        logits = self._logits(pairs)
        return logits[:, 0] if logits.shape[1] == 1 else logits[:, 1] - logits[:, 0]

    def inference(self, pairs: Sequence[Pair]) -> np.ndarray:
        """[pairs, 3]: the log-probabilities of `NLI_LABELS`, for a premise and a hypothesis."""
        logits = self._logits(pairs)[:, self._nli_columns]
        return logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)

    def _logits(self, pairs: Sequence[Pair]) -> np.ndarray:
        """Results are kept, as swapped histories and systems that agree repeat pairs."""
        known = {pair: self._remembered[pair] for pair in pairs if pair in self._remembered}
        new = sorted(set(pairs) - known.keys(), key=lambda pair: (len("".join(pair)), pair))
        for start in range(0, len(new), BATCH_SIZE):
            batch = new[start : start + BATCH_SIZE]
            known.update(zip(batch, self._run(batch), strict=True))
        if len(self._remembered) > MAX_REMEMBERED:
            self._remembered = {}
        self._remembered.update(known)
        return np.array([known[pair] for pair in pairs]).reshape(-1, self._model.config.num_labels)

    def save(self, folder: Path) -> None:
        self._model.save_pretrained(folder)
        self._tokenizer.save_pretrained(folder)

    def _run(self, batch: list[Pair]) -> np.ndarray:
        import torch

        inputs = self._tokenizer(
            [first for first, _ in batch],
            [second for _, second in batch],
            padding=True,
            truncation=True,
            max_length=MAX_SUBWORDS,
            split_special_tokens=True,  # So that "[SEP]" in a review stays text.
            return_tensors="pt",
        )
        with torch.inference_mode():
            return self._model(**inputs.to(self._model.device)).logits.cpu().numpy()

    @cached_property
    def _nli_columns(self) -> list[int]:
        labels = self._model.config.id2label
        columns = {label.lower(): column for column, label in labels.items()}
        if not columns.keys() >= set(NLI_LABELS):
            raise PageqaError(f"{self._place} lacks the labels {', '.join(NLI_LABELS)}")
        return [columns[label] for label in NLI_LABELS]


def _trim_last_layer(model: Any) -> None:
    """Its feed-forward network then works on the first token alone, with the same result."""
    if model.config.model_type in BERT_LIKE:
        attention = model.base_model.encoder.layer[-1].attention
        attention.output.register_forward_hook(lambda module, inputs, output: output[:, :1])
