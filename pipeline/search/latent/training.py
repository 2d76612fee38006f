"""Training from start to finish, keeping the epoch that ranks best on validation."""

import sys
from typing import Any

import numpy as np
import torch

from pipeline.errors import PageqaError
from pipeline.registry import Recipe
from pipeline.runtime.progress import progress
from pipeline.search.benchmark.data import Benchmark
from pipeline.search.latent.base import Batch, Model
from pipeline.search.latent.engine import Engine
from pipeline.search.latent.examples import Sampler
from pipeline.search.latent.sparse import Adagrad
from pipeline.search.params import TrainParams
from pipeline.search.runs import Evaluator
from pipeline.training.checkpoint import Checkpoint
from pipeline.training.hardware import flush_denormals, memory_advice, pick_device, prepare_memory
from pipeline.training.params import RunSettings
from pipeline.training.resume import ResumePoint

CHECKPOINT_EPOCHS = 2
LOWEST_RATE = 1e-4  # As a share of the first.


def fit_engine(
    recipe: Recipe, benchmark: Benchmark, resume: ResumePoint, run: RunSettings
) -> tuple[Engine, dict[str, float]]:
    """For a process that does nothing else, as it changes that process's settings."""
    flush_denormals()
    device, params = pick_device(run.device), TrainParams(**recipe.params["train"])
    prepare_memory(device)
    with memory_advice("Lower search.train.batch_size or search.model.dimension."):
        torch.manual_seed(params.seed)
        engine = Engine(recipe, benchmark, device)
        checkpoint = Checkpoint(resume, CHECKPOINT_EPOCHS, device)
        return engine, train(engine, params, recipe.name, checkpoint)


def train(
    engine: Engine, params: TrainParams, label: str, checkpoint: Checkpoint | None = None
) -> dict[str, float]:
    """Leaves the model with its best weights, and returns their epoch and validation MAP."""
    model, valid = engine.model, Evaluator(engine.benchmark, "valid")
    sampler, optimiser = Sampler(engine, params), Adagrad(model, params)
    curve: list[float] = []
    best: dict[str, Any] = {}
    if checkpoint and (state := checkpoint.load()):
        model.load_state_dict(state["model"])
        optimiser.sums = {name: sums.to(engine.device) for name, sums in state["sums"].items()}
        curve, best = state["curve"], state["best"]
        print(f"Resuming after epoch {len(curve)} of {params.epochs}", file=sys.stderr)

    with progress(label, params.epochs, "epoch", initial=len(curve)) as bar:
        for epoch in range(len(curve), params.epochs):
            _run_epoch(engine, sampler, optimiser, params, epoch)
            first_topic = engine.score_topics(valid.topics.users[:1], valid.topics.queries[:1])
            if not np.isfinite(first_topic).all():
                raise PageqaError(
                    f"training diverged in epoch {epoch + 1}. Lower search.train.learning_rate."
                )
            curve.append(valid.mean_precision(engine.score_topics))
            if curve.index(max(curve)) == epoch:
                current = model.state_dict().items()
                best = {name: weight.to("cpu", copy=True) for name, weight in current}
            if checkpoint and len(curve) % checkpoint.every == 0 and len(curve) < params.epochs:
                weights = {"model": model.state_dict(), "sums": optimiser.sums, "best": best}
                checkpoint.save(weights | {"curve": curve})
            bar.set_postfix(valid_map=curve[-1], refresh=False)
            bar.update()
    model.load_state_dict(best)
    return {"best_epoch": curve.index(max(curve)) + 1, "valid_map": round(max(curve), 4)}


def _run_epoch(
    engine: Engine, sampler: Sampler, optimiser: Adagrad, params: TrainParams, epoch: int
) -> None:
    model = engine.model.train()
    # Seeded by the epoch, so that a checkpoint needs no generator's state.
    for share, batch in sampler.epoch(np.random.default_rng([params.seed, epoch])):
        rate = params.learning_rate * max(LOWEST_RATE, 1 - (epoch + share) / params.epochs)
        take_step(model, optimiser, batch, rate, params)
    model.eval()


def take_step(
    model: Model, optimiser: Adagrad, batch: Batch, rate: float, params: TrainParams
) -> None:
    """It reads no value from the device, so the host can go on to the next batch."""
    decay = sum(weight.square().sum() for weight in model.projection.parameters())
    ((model.loss(batch) + params.l2 / 2 * decay) / params.batch_size).backward()
    optimiser.step(rate, params.l2 / params.batch_size)
