"""One system trained on prepared artifacts, as one process of a team sees it."""

from pathlib import Path
from typing import NamedTuple

import torch

from pipeline.dataset.vectors import read_examples
from pipeline.dataset.vocabulary import Vocabulary
from pipeline.models.architecture import Architecture
from pipeline.models.base import Generator
from pipeline.models.storage import ModelSpec
from pipeline.settings import ModelSettings, RunSettings, TrainSettings
from pipeline.training.checkpoint import Checkpoint, fingerprint
from pipeline.training.hardware import memory_advice, prepare_memory, uses_bf16
from pipeline.training.loop import Trainer
from pipeline.training.team import Team

LIBRARY = Path(__file__).parents[1]
CODE = ("training/*.py", "dataset/vectors.py", "dataset/vocabulary.py", "rows.py")
OUT_OF_MEMORY = "Lower train.batch_size, or share each batch out with train.processes."


class Job(NamedTuple):
    label: str
    architecture: Architecture
    model: ModelSettings
    train: TrainSettings
    vocabulary: Path
    vectors: Path


class Trained(NamedTuple):
    model: Generator
    spec: ModelSpec
    curve: list[dict[str, float]]
    summary: dict[str, float]


def train_system(job: Job, checkpoint: Path, run: RunSettings, team: Team) -> Trained:
    """The checkpoint is left for the caller to delete, once the outputs are safe."""
    vocabulary = Vocabulary.load(job.vocabulary)
    spec = ModelSpec(job.architecture, job.model, len(vocabulary), vocabulary.bow_size)
    train, valid = (
        read_examples(job.vectors, split, job.architecture.pretrained)
        for split in ("train", "valid")
    )
    code = sorted(path for pattern in CODE for path in LIBRARY.glob(pattern))
    code += job.architecture.source_files()
    arithmetic = torch.__version__, team.device.type, uses_bf16(job.train.precision, team.device)
    key = fingerprint([job.vocabulary, job.vectors, *code], spec, job.train, arithmetic)

    prepare_memory(team.device)
    with memory_advice(OUT_OF_MEMORY):
        torch.manual_seed(job.train.seed)
        model = spec.build().to(team.device)
        train, valid = map(model.in_own_tokens, (train, valid))
        model.prepare(train, vocabulary)
        trainer = Trainer(model, train, valid, job.train, team)
        record = trainer.run(Checkpoint(checkpoint, key, run.checkpoint_every), job.label)
        with torch.no_grad():
            diagnosis = model.diagnose(valid)
    summary = {
        "parameters": sum(parameter.numel() for parameter in model.parameters()),
        "steps": record.step,
        "best_step": record.best_step,
        "valid_nll": record.best_nll,
        **diagnosis,
    }
    return Trained(model, spec, record.curve, {key: round(summary[key], 4) for key in summary})
