"""A generator's fitting step."""

import sys
from functools import partial
from pathlib import Path
from typing import Any

from torch import Tensor

from pipeline.dataset.vectors import read_examples
from pipeline.dataset.vocabulary import Vocabulary
from pipeline.errors import PageqaError
from pipeline.models.architecture import Architecture
from pipeline.models.params import ModelSettings
from pipeline.models.storage import save_model
from pipeline.params import Section
from pipeline.systems.base import System, TrainingData, TrainingLog
from pipeline.training.hardware import flush_denormals
from pipeline.training.job import Examples, Job, train_generator
from pipeline.training.params import RunSettings, TrainSettings
from pipeline.training.process_group import join_group, needs_torchrun, restart_under_torchrun


class NeuralFitting(System):
    class Params(Section):
        model: ModelSettings
        train: TrainSettings

    cross_validated, fits_all_folds = True, False

    def __init__(self, params: Params, run: RunSettings, **parts: Any) -> None:
        super().__init__(params, run)
        self._parts = Architecture(**parts)

    def fit(self, data: TrainingData) -> TrainingLog:
        flush_denormals()
        settings = self.params.train.replace(seed=data.seed)
        if needs_torchrun(settings):
            if data.folds:
                raise PageqaError("train.processes and train.nodes must be 1 for data with folds")
            restart_under_torchrun(settings, self.run)
        self._vocabulary = Vocabulary.load(data.paths.vocabulary)
        job = Job(
            data.label,
            self._parts,
            self.params.model.without_defaults(),
            settings,
            self._vocabulary,
            self._examples(data),
            self._embeddings(),
        )
        with join_group(settings, self.run) as group:
            trained = train_generator(job, data.resume, self.run, group)
        if not group.is_leader:
            sys.exit()  # The leader has the same weights, and writes the outputs.
        self._model = trained.model
        return TrainingLog(trained.summary, trained.curve)

    def save(self, folder: Path) -> None:
        save_model(self._model, self._vocabulary, folder)

    def _examples(self, data: TrainingData) -> Examples:
        read = partial(read_examples, data.paths.vectors, with_texts=self._parts.pretrained)
        ids = data.ids_from_folds()
        from_folds = [each for each in read("test") if each.example_id in ids] if ids else []
        return Examples(read("train") + from_folds, read("valid"))

    def _embeddings(self) -> Tensor | None:
        return None
