"""One generator trained on prepared artifacts, as one process of a group sees it."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import torch
from torch import Tensor

from pipeline.dataset.vectors import Example
from pipeline.dataset.vocabulary import Vocabulary
from pipeline.errors import print_warning
from pipeline.models.architecture import Architecture
from pipeline.models.base import Generator, build_generator
from pipeline.models.params import ModelSettings
from pipeline.training.checkpoint import Checkpoint
from pipeline.training.hardware import memory_advice, prepare_memory, uses_bf16
from pipeline.training.loop import Trainer
from pipeline.training.params import RunSettings, TrainSettings
from pipeline.training.process_group import ProcessGroup
from pipeline.training.resume import ResumePoint

OUT_OF_MEMORY = "Lower train.batch_size, or share each batch out with train.processes."
FEWEST_STEPS = 100
FEWEST_ANSWERS = 1000  # To learn a language from. A pretrained model knows one.
LEAST_GAIN = 0.1  # Of the validation NLL that word frequencies alone would get.


class Examples(NamedTuple):
    train: list[Example]
    valid: list[Example]


class Job(NamedTuple):
    label: str
    architecture: Architecture
    model: ModelSettings
    train: TrainSettings
    vocabulary: Vocabulary
    examples: Examples
    embeddings: Tensor | None = None  # The first columns of the word embedding, to start from.


class Trained(NamedTuple):
    model: Generator
    curve: list[dict[str, float]]
    summary: dict[str, float]


def train_generator(
    job: Job, resume: ResumePoint, run: RunSettings, group: ProcessGroup
) -> Trained:
    parts, vocabulary = job.architecture, job.vocabulary
    in_bf16 = uses_bf16(job.train.precision, group.device)
    checkpoint = Checkpoint(resume, run.checkpoint_every, group.device, in_bf16)

    prepare_memory(group.device)
    with memory_advice(OUT_OF_MEMORY):
        torch.manual_seed(job.train.seed)
        model = build_generator(parts, job.model, len(vocabulary), vocabulary.bow_size)
        if job.embeddings is not None:
            words = model.get_parameter("embedding.weight").data
            words[:, : job.embeddings.shape[1]] = job.embeddings
        model.to(group.device)
        train, valid = map(model.in_own_tokens, job.examples)
        model.prepare(train, vocabulary)
        record = Trainer(model, train, valid, job.train, group).run(checkpoint, job.label)
        with torch.no_grad():
            diagnosis = model.diagnose(valid)
    if reason := why_undertrained(model, train, valid, record.step, record.best_nll):
        model.warning = f"undertrained, as {reason}"
        if group.is_leader:
            print_warning(f"{job.label} is {model.warning}.")
    summary = {
        "parameters": sum(parameter.numel() for parameter in model.parameters()),
        "steps": record.step,
        "best_step": record.best_step,
        "valid_nll": record.best_nll,
        "converged": int(record.plateaus_in_a_row >= (job.train.patience or 1)),
        "undertrained": int(bool(model.warning)),
        **diagnosis,
    }
    return Trained(model, record.curve, {key: round(value, 4) for key, value in summary.items()})


def why_undertrained(
    model: Generator, train: Sequence[Example], valid: Sequence[Example], steps: int, nll: float
) -> str:
    """Empty if there is no sign of it."""
    is_new = not model.parts.pretrained
    if is_new and len(train) < FEWEST_ANSWERS:
        return (
            f"it learnt from only {len(train):,} answers, and needs {FEWEST_ANSWERS:,} or more. "
            "The system `grounded` needs none"
        )
    if steps < FEWEST_STEPS:
        return f"it was trained for only {steps} steps"
    baseline = unigram_nll(train, valid, model.vocab_size)
    if nll > (1 - LEAST_GAIN) * baseline:
        return (
            f"its validation NLL of {nll:.2f} is little or no better than the {baseline:.2f} of "
            "word frequencies alone"
        )
    return ""


def unigram_nll(train: Sequence[Example], valid: Sequence[Example], vocab_size: int) -> float:
    """With one added to each count. A word past the vocabulary counts as unseen."""
    counts = Counter(id for example in train for id in example.answer if id < vocab_size)
    total = counts.total() + vocab_size
    ids = list(chain.from_iterable(example.answer for example in valid))
    return -sum(math.log((counts[id] + 1) / total) for id in ids) / len(ids)
