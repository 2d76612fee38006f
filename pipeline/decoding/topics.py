"""What a trained topic model has found (section 6.4.2)."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import torch
from torch import Tensor

from pipeline.dataset.vectors import Example
from pipeline.dataset.vocabulary import Vocabulary
from pipeline.models.base import Generator
from pipeline.models.batch import to_device
from pipeline.training.batching import in_batches

TOP_WORDS = 10
BATCH_SIZE = 512


def telling_words(topic_words: Tensor) -> Tensor:
    """Each topic's top words by Blei and Lafferty's term score, as β favours common words."""
    logs = topic_words.clamp(min=torch.finfo(topic_words.dtype).tiny).log()
    scores = topic_words * (logs - logs.mean(0))
    return scores.argsort(descending=True, stable=True)[:, :TOP_WORDS]


@torch.no_grad()
def read_topics(
    model: Generator, examples: Sequence[Example], vocabulary: Vocabulary
) -> dict[str, Any]:
    """Each topic's top `words`, and the topic `leading` in each example that has a history."""
    bags = [replace(example, facts=[], history=[]) for example in examples if example.bow_words]
    leading: dict[str, int] = {}
    top_ids = []
    for batch in in_batches(bags, BATCH_SIZE):
        shares, topic_words = model.topics(to_device(model.collate(batch), model.device))
        for example, topic in zip(batch, shares.argmax(-1).tolist(), strict=True):
            leading[example.example_id] = topic
        top_ids = telling_words(topic_words).tolist()  # The same for every batch.
    bow_words = vocabulary.bow_words
    return {"words": [[bow_words[id] for id in ids] for ids in top_ids], "leading": leading}
