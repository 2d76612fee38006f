"""Train a latent model and rank the test topics, resuming if an identical run was interrupted."""

from functools import partial
from pathlib import Path

from pipeline.config import load_params
from pipeline.search.benchmark.data import Benchmark
from pipeline.search.params import SearchParams
from pipeline.search.runs import Scorer
from stages.common import run
from stages.search.paths import SearchPaths
from stages.search.systems import fit_and_rank

CHECKPOINT_EPOCHS = 2


def main(category: str, system: str) -> None:
    # Not a declared output, which DVC would delete before each run.
    checkpoint = SearchPaths(category).artifacts / "checkpoints" / f"{system}.pt"
    fit_and_rank(category, system, partial(_train, system, checkpoint))
    checkpoint.unlink(missing_ok=True)


def _train(
    system: str, checkpoint: Path, benchmark: Benchmark, params: SearchParams, folder: Path
) -> tuple[Scorer, dict[str, float]]:
    import torch  # Here, so that a system which is skipped need not wait for it.

    from pipeline.search.latent.engine import Engine
    from pipeline.search.latent.training import CODE, train
    from pipeline.training.checkpoint import Checkpoint, fingerprint
    from pipeline.training.hardware import (
        flush_denormals,
        memory_advice,
        pick_device,
        prepare_memory,
    )

    flush_denormals()
    device = pick_device(load_params().run.device)
    key = fingerprint(CODE, benchmark.digest, params, torch.__version__, device.type)
    prepare_memory(device)
    with memory_advice("Lower search.train.batch_size or search.model.dimension."):
        torch.manual_seed(params.train.seed)
        engine = Engine(system, params.model, benchmark, device)
        summary = train(
            engine, params.train, system, Checkpoint(checkpoint, key, CHECKPOINT_EPOCHS)
        )
    engine.save(folder)
    return engine.score_topics, summary


if __name__ == "__main__":
    run(main)
