"""One optimiser step. Nothing here waits for the device."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel

from pipeline.dataset.vectors import Example
from pipeline.models.base import Generator
from pipeline.models.batch import to_device
from pipeline.training.hardware import uses_bf16
from pipeline.training.params import TrainSettings
from pipeline.training.process_group import ProcessGroup

ADAM_BETAS = (0.9, 0.998)
PLATEAU_FACTOR = 0.25


def learning_rate(step: int, steps: int, settings: TrainSettings, plateaus: int = 0) -> float:
    """Steps count from 1. `plateaus` are the validations so far that brought no improvement."""
    if step <= settings.warmup_steps:
        return settings.learning_rate * step / settings.warmup_steps
    if settings.decay == "linear":
        share_left = (steps - step + 1) / (steps - settings.warmup_steps)
        return settings.learning_rate * share_left
    if settings.decay == "plateau":
        return settings.learning_rate * PLATEAU_FACTOR**plateaus
    return settings.learning_rate


class Stepper:
    def __init__(
        self, model: Generator, settings: TrainSettings, steps: int, group: ProcessGroup
    ) -> None:
        self.model, self._settings, self._steps, self._group = model, settings, steps, group
        self._parameters = [weight for weight in model.parameters() if weight.requires_grad]
        self.optimizer = torch.optim.Adam(self._parameters, betas=ADAM_BETAS, fused=True)
        self._bf16 = uses_bf16(settings.precision, group.device)
        if settings.compile:
            # Batches without facts or history, and validation, each need their own graphs.
            torch.compiler.config.recompile_limit = 64
            for layer in model.repeated_layers():
                layer.compile(dynamic=True)
        self._forward: nn.Module = model
        if group.size > 1:
            self._forward = DistributedDataParallel(model, gradient_as_bucket_view=True)

    def autocast(self) -> torch.autocast:
        return torch.autocast(self._group.device.type, torch.bfloat16, enabled=self._bf16)

    def step(self, examples: Sequence[Example], number: int, plateaus: int = 0) -> Tensor:
        """Learn from this process's share of a batch.

        Returns its summed loss and NLL, its answer tokens, and the norm of the whole gradient.
        """
        group = self._group
        share = range(group.rank, len(examples), group.size)
        # With no share of a small last batch, a process must still join in the averaging.
        # It then runs the first example, with a weight of 0.
        rows = list(share) if share else [0]
        weight = 1 if share else 0
        # Seeding each step leaves no generator state to save, and gives an example the same
        # noise in whichever process it lands.
        rng = np.random.default_rng([self._settings.seed, number, 1])
        noise = rng.standard_normal((len(examples), self.model.noise_size), np.float32)[rows]
        torch.manual_seed(int(rng.integers(2**31)) + group.rank)
        batch = self.model.collate([examples[row] for row in rows])
        batch = replace(batch, noise=torch.from_numpy(noise), progress=number / self._steps)
        batch = to_device(batch, group.device)

        with self.autocast():
            losses = self._forward(batch)
        loss = weight * losses.objective + losses.penalty / group.size
        tokens = sum(len(example.answer) for example in examples)
        (loss * (group.size / tokens)).backward()  # DistributedDataParallel divides by group.size.
        norm = nn.utils.clip_grad_norm_(self._parameters, self._settings.clip_norm)
        rate = learning_rate(number, self._steps, self._settings, plateaus)
        self.optimizer.param_groups[0]["lr"] = rate
        self.optimizer.step()
        self.optimizer.zero_grad()
        counted = torch.full_like(norm, weight * len(batch.targets))
        return torch.stack([loss, weight * losses.nll, counted, norm]).detach()
