"""A generator's fitting step."""

import sys
from pathlib import Path
from typing import Any

from pipeline.dataset.vocabulary import Vocabulary
from pipeline.models.architecture import Architecture
from pipeline.models.params import ModelSettings
from pipeline.models.storage import save_model
from pipeline.params import Section
from pipeline.systems.base import System, TrainingData, TrainingLog
from pipeline.training.hardware import flush_denormals
from pipeline.training.job import Job, train_generator
from pipeline.training.params import RunSettings, TrainSettings
from pipeline.training.process_group import join_group, needs_torchrun, restart_under_torchrun


class NeuralFitting(System):
    class Params(Section):
        model: ModelSettings
        train: TrainSettings

    def __init__(self, params: Params, run: RunSettings, **parts: Any) -> None:
        super().__init__(params, run)
        self._parts = Architecture(**parts)

    def fit(self, data: TrainingData) -> TrainingLog:
        flush_denormals()
        settings = self.params.train.replace(seed=data.seed)
        if needs_torchrun(settings):
            restart_under_torchrun(settings, self.run)
        self._vocabulary = Vocabulary.load(data.paths.vocabulary)
        model_settings, vectors = self.params.model.without_defaults(), data.paths.vectors
        job = Job(data.label, self._parts, model_settings, settings, self._vocabulary, vectors)
        with join_group(settings, self.run) as group:
            trained = train_generator(job, data.resume, self.run, group)
        if not group.is_leader:
            sys.exit()  # The leader has the same weights, and writes the outputs.
        self._model = trained.model
        return TrainingLog(trained.summary, trained.curve)

    def save(self, folder: Path) -> None:
        save_model(self._model, self._vocabulary, folder)
