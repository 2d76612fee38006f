"""Answers as text, for many examples."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, pairwise
from typing import NamedTuple

import torch

from pipeline.dataset.vectors import Example
from pipeline.dataset.vocabulary import UNK, Vocabulary
from pipeline.decoding.beam import beam_search
from pipeline.decoding.params import DecodeSettings
from pipeline.models.base import Generator
from pipeline.models.batch import to_device
from pipeline.text.tokens import detokenise
from pipeline.training.batching import in_batches


class Answer(NamedTuple):
    example_id: str
    answer: str
    pieces: list[str]  # Its tokens, with their spaces.
    sources: list[str]  # Where each came from.
    reference_nll: float | None


@torch.no_grad()
def decode(
    model: Generator, examples: Sequence[Example], settings: DecodeSettings
) -> list[list[int]]:
    decoding = model.start_decoding(to_device(model.collate(examples), model.device))
    return beam_search(decoding, len(examples), settings, model.device)


@torch.no_grad()
def reference_nll(model: Generator, examples: Sequence[Example]) -> list[float | None]:
    """The mean over each reference's tokens in the vocabulary.

    Whether another word is UNK or can be copied depends on the history, so with those included,
    two histories would be scored on different events.
    """
    log_p = iter(model(to_device(model.collate(examples), model.device)).log_p.tolist())
    means = []
    for example in examples:
        scored = zip(example.answer, islice(log_p, len(example.answer)), strict=True)
        known = [value for id, value in scored if UNK < id < model.vocab_size]
        means.append(-sum(known) / len(known) if known else None)
    return means


@torch.no_grad()
def write_answers(
    model: Generator,
    examples: Sequence[Example],
    vocabulary: Vocabulary,
    settings: DecodeSettings,
    batch_size: int,
) -> Iterator[Answer]:
    """In no particular order."""
    for batch in in_batches(model.in_own_tokens(examples), batch_size):
        found = zip(batch, decode(model, batch, settings), strict=True)
        written = [replace(example, answer=ids) for example, ids in found]
        sources = iter(model.word_sources(to_device(model.collate(written), model.device)))
        for example, nll in zip(written, reference_nll(model, batch), strict=True):
            pieces = pieces_of_answer(model, example.answer, example.unknown, vocabulary)
            origins = list(islice(sources, len(pieces)))
            yield Answer(example.example_id, "".join(pieces).strip(), pieces, origins, nll)


def pieces_of_answer(
    model: Generator, ids: list[int], unknown: list[str], vocabulary: Vocabulary
) -> list[str]:
    if model.parts.pretrained:
        return model.spell(ids)
    tokens = vocabulary.spell(ids, unknown)
    text, starts, end = detokenise(tokens), [], 0
    for token in tokens:
        starts.append(text.index(token, end))
        end = starts[-1] + len(token)
    return [text[start:stop] for start, stop in pairwise([*starts, len(text)])]
