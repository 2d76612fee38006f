"""Training from start to finish, keeping the epoch that ranks best on validation."""

import sys
from pathlib import Path
from typing import Any

import numpy as np

from pipeline.errors import PageqaError
from pipeline.progress import progress
from pipeline.search.latent.engine import Engine
from pipeline.search.latent.examples import Sampler
from pipeline.search.latent.sparse import Adagrad
from pipeline.search.params import TrainParams
from pipeline.search.runs import Judge
from pipeline.training.checkpoint import Checkpoint

CODE = sorted(Path(__file__).parent.glob("*.py"))  # A checkpoint holds only while it is unchanged.
LOWEST_RATE = 1e-4  # As a share of the first.


def train(
    engine: Engine, params: TrainParams, label: str, checkpoint: Checkpoint | None = None
) -> dict[str, float]:
    """Leaves the model with its best weights, and returns their epoch and validation MAP."""
    model, valid = engine.model, Judge(engine.benchmark, "valid")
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
            if not np.isfinite(engine.score_topics(*(it[:1] for it in valid.topics[:2]))).all():
                raise PageqaError(
                    f"training diverged in epoch {epoch + 1}. Lower search.train.learning_rate."
                )
            curve.append(valid.mean_precision(engine.score_topics))
            if curve.index(max(curve)) == epoch:
                best = {name: it.to("cpu", copy=True) for name, it in model.state_dict().items()}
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
        decay = sum(weight.square().sum() for weight in model.projection.parameters())
        ((model.loss(batch) + params.l2 / 2 * decay) / params.batch_size).backward()
        rate = params.learning_rate * max(LOWEST_RATE, 1 - (epoch + share) / params.epochs)
        optimiser.step(rate, params.l2 / params.batch_size)
    model.eval()
