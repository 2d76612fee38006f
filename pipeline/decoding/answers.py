"""Answers as text, for many examples."""

from collections.abc import Iterator, Sequence

import torch

from pipeline.dataset.vectors import Example
from pipeline.dataset.vocabulary import Vocabulary
from pipeline.decoding.beam import beam_search
from pipeline.decoding.detokenise import detokenise
from pipeline.models.base import Generator
from pipeline.models.batch import to_device
from pipeline.settings import DecodeSettings
from pipeline.training.batching import in_batches


@torch.no_grad()
def decode(
    model: Generator, examples: Sequence[Example], settings: DecodeSettings
) -> list[list[int]]:
    decoding = model.start_decoding(to_device(model.collate(examples), model.device))
    return beam_search(decoding, len(examples), settings, model.device)


def write_answers(
    model: Generator,
    examples: Sequence[Example],
    vocabulary: Vocabulary,
    settings: DecodeSettings,
    batch_size: int,
) -> Iterator[tuple[str, str]]:
    """Each example's id and answer, in no particular order."""
    for batch in in_batches(examples, batch_size):
        for example, ids in zip(batch, decode(model, batch, settings), strict=True):
            yield example.example_id, detokenise(vocabulary.spell(ids, example.unknown))
