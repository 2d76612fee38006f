"""The reader at work."""

from collections.abc import Sequence

import numpy as np
import torch

from pipeline.facts import Fact, digest
from pipeline.reader.encoding import Encoder, padded
from pipeline.reader.labels import Label
from pipeline.reader.stored import StoredReader
from pipeline.training.hardware import pick_device, uses_bf16

BATCH_SUBWORDS = 384  # Small batches of like length waste little on padding.
MAX_REMEMBERED = 10_000


class FactReader:
    def __init__(self, stored: StoredReader, device: str, is_trained: bool = True) -> None:
        base = stored.base()
        network = stored.network() if is_trained else base.network()
        self._encoder, self._device = Encoder(base.tokenizer()), pick_device(device)
        self._network, self._in_bf16 = network.to(self._device), uses_bf16("auto", self._device)
        for module in network.modules():
            if self._in_bf16 and isinstance(module, torch.nn.Linear):
                module.bfloat16()  # Once, and not by autocast at each call.
        self._remembered: dict[int, np.ndarray] = {}

    def read(self, question: str, facts: Sequence[Fact]) -> np.ndarray:
        """[facts, labels]: the chance of each label. Swapped histories repeat a call."""
        key = digest(question, *((fact.question, fact.variant, fact.text) for fact in facts))
        chances = self._remembered.get(key)
        if chances is None:
            if len(self._remembered) >= MAX_REMEMBERED:
                self._remembered.clear()
            asked = self._encoder.respelt(question, facts)
            chances = self._run([self._encoder.encode(asked, each) for each in facts])
            self._remembered[key] = chances
        return chances

    def properness(self, word: str) -> float:
        return self._encoder.properness(word)

    @torch.inference_mode()
    def _run(self, rows: list[list[int]]) -> np.ndarray:
        chances = np.zeros((len(rows), len(Label)))
        waiting = sorted(range(len(rows)), key=lambda at: -len(rows[at]))
        while waiting:
            size = max(1, BATCH_SUBWORDS // len(rows[waiting[0]]))
            batch, waiting = waiting[:size], waiting[size:]
            with torch.autocast(self._device.type, torch.bfloat16, enabled=self._in_bf16):
                logits = self._network(*padded([rows[at] for at in batch], self._device))
            chances[batch] = logits.softmax(1).cpu().numpy()
        return chances
