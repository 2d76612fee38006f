"""Training from start to finish, keeping the weights that do best on validation."""

import math
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import torch
from torch import Tensor

from pipeline.dataset.vectors import Example
from pipeline.errors import PageqaError
from pipeline.models.base import Generator
from pipeline.models.batch import to_device
from pipeline.runtime.progress import progress
from pipeline.training.batching import Schedule, in_batches
from pipeline.training.checkpoint import Checkpoint
from pipeline.training.params import TrainSettings
from pipeline.training.process_group import ProcessGroup
from pipeline.training.step import Stepper

# Reading a loss makes the host wait for the device, so it is not done at every step.
CHECK_EVERY = 20


@dataclass
class Record:
    """How training has gone so far."""

    step: int = 0
    curve: list[dict[str, float]] = field(default_factory=list)
    best_step: int = 0
    best_nll: float = math.inf
    # Validations that fell short of `train.min_improvement`: in all, and since one did not.
    plateaus: int = 0
    plateaus_in_a_row: int = 0
    best_weights: dict[str, Tensor] = field(default_factory=dict)
    # The loss, NLL, tokens and gradient norm of each step, summed since the curve's last point.
    window: list[float] = field(default_factory=lambda: [0.0] * 4)


class Trainer:
    def __init__(
        self,
        model: Generator,
        train: Sequence[Example],
        valid: Sequence[Example],
        settings: TrainSettings,
        group: ProcessGroup,
    ) -> None:
        self._model, self._group = model, group
        self._schedule = Schedule(train, settings)
        self._settings = settings = self._schedule.fitted_settings()
        self._stepper = Stepper(model, settings, self._schedule.steps, group)
        self._valid = in_batches(valid, math.ceil(settings.batch_size / group.size))
        assert settings.validate_every
        self._validate_every = settings.validate_every

    def run(self, checkpoint: Checkpoint, label: str = "train") -> Record:
        """Leaves the model with its best weights, in evaluation mode."""
        record, steps = self._resume(checkpoint), self._schedule.steps
        is_leader = self._group.is_leader
        unread: list[Tensor] = []
        self._model.train()
        with progress(label, steps, "step", initial=record.step, disable=not is_leader) as bar:
            for examples in self._schedule.batches(record.step):
                record.step += 1
                unread.append(self._stepper.step(examples, record.step, record.plateaus))
                validates = record.step % self._validate_every == 0 or record.step == steps
                saves = record.step % checkpoint.every == 0 and record.step < steps
                if validates or saves or len(unread) == CHECK_EVERY:
                    self._read_losses(unread, record)
                if validates:
                    self._validate(record)
                    bar.set_postfix(valid_nll=record.curve[-1]["valid_nll"], refresh=False)
                if record.plateaus_in_a_row == self._settings.patience:
                    break
                if saves and is_leader:
                    checkpoint.save(self._state(record))
                bar.update()
        self._model.load_state_dict(record.best_weights)
        self._model.eval()
        return record

    def _read_losses(self, unread: list[Tensor], record: Record) -> None:
        figures = self._group.total(torch.stack(unread)).tolist()
        for step, row in enumerate(figures, record.step - len(unread) + 1):
            _require_finite(sum(row), f"loss or gradient at step {step}")
            record.window = [total + value for total, value in zip(record.window, row, strict=True)]
        unread.clear()

    @torch.no_grad()
    def _validate(self, record: Record) -> None:
        model, group = self._model.eval(), self._group
        total = torch.zeros((), device=group.device)
        for examples in self._valid[group.rank :: group.size]:
            with self._stepper.autocast():
                total += model(to_device(model.collate(examples), group.device)).nll
        model.train()
        valid_tokens = sum(len(example.answer) for batch in self._valid for example in batch)
        nll = float(group.total(total)) / valid_tokens
        _require_finite(nll, f"validation loss at step {record.step}")
        if nll < record.best_nll - self._settings.min_improvement:
            record.plateaus_in_a_row = 0
        elif record.step > self._settings.warmup_steps:
            record.plateaus += 1
            record.plateaus_in_a_row += 1
        if nll < record.best_nll:
            record.best_step, record.best_nll = record.step, nll
            weights = model.state_dict().items()
            record.best_weights = {name: value.to("cpu", copy=True) for name, value in weights}
        loss, train_nll, tokens, _ = record.window
        point = {"train_loss": loss / tokens, "train_nll": train_nll / tokens, "valid_nll": nll}
        rounded = {name: round(value, 4) for name, value in point.items()}
        record.curve.append({"step": record.step} | rounded)
        record.window = Record().window

    def _state(self, record: Record) -> dict[str, Any]:
        optimizer = self._stepper.optimizer.state_dict()
        return {"model": self._model.state_dict(), "optimizer": optimizer, "record": vars(record)}

    def _resume(self, checkpoint: Checkpoint) -> Record:
        state = self._group.from_leader(checkpoint.load() if self._group.is_leader else None)
        if state is None:
            return Record()
        self._model.load_state_dict(state["model"])
        self._stepper.optimizer.load_state_dict(state["optimizer"])
        record = Record(**state["record"])
        if self._group.is_leader:
            print(f"Resuming from step {record.step} of {self._schedule.steps}", file=sys.stderr)
        return record


def _require_finite(value: float, what: str) -> None:
    if not math.isfinite(value):
        raise PageqaError(
            f"the {what} is not finite. Lower train.learning_rate or raise train.warmup_steps."
        )
