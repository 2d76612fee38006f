"""Train one system, resuming if an identical run was interrupted."""

import csv
from collections.abc import Callable
from pathlib import Path

from pipeline.config import load_params
from pipeline.files import read_json, staged, staged_folder, write_json
from pipeline.models.architecture import Architecture
from pipeline.settings import ModelSettings, TrainSettings
from stages.common import SETTINGS, Paths, run

CURVE_COLUMNS = ("step", "train_loss", "train_nll", "valid_nll")


def main(category: str, system: str, seed: int) -> None:
    name = f"{system}-{seed}"
    paths, settings = Paths(category), read_json(SETTINGS / f"{system}.json")
    if not settings:  # Nothing to learn, and so no need to wait for torch.
        _write(paths, name, lambda folder: write_json(folder / "model.json", {}), [], {})
        return

    from pipeline.models.storage import save_model
    from pipeline.training.hardware import flush_denormals
    from pipeline.training.job import Job, train_system
    from pipeline.training.team import join_team, launch, needs_launch

    flush_denormals()
    how, training = load_params().run, TrainSettings(seed=seed, **settings["train"])
    if needs_launch(training):
        launch("stages.train", [category, system, str(seed)], training, how)
    inputs = (
        paths.artifacts / "vectorize" / name for name in ("vocabulary.json", "vectors.parquet")
    )
    architecture = Architecture(**settings["architecture"])
    job = Job(name, architecture, ModelSettings(**settings["model"]), training, *inputs)
    # Not a declared output, which DVC would delete before each run.
    checkpoint = paths.artifacts / "checkpoints" / f"{name}.pt"
    with join_team(training, how) as team:
        model, spec, curve, summary = train_system(job, checkpoint, how, team)
    if team.leads:
        _write(paths, name, lambda folder: save_model(model, spec, folder), curve, summary)
        checkpoint.unlink(missing_ok=True)


def _write(
    paths: Paths,
    name: str,
    save: Callable[[Path], None],
    curve: list[dict[str, float]],
    summary: dict[str, float],
) -> None:
    with (
        staged_folder(paths.artifacts / "models" / name) as model_folder,
        staged(paths.metrics / "training" / f"{name}.json") as summary_file,
        staged(paths.metrics / "curves" / f"{name}.csv") as curve_file,
        curve_file.open("w", newline="") as file,
    ):
        save(model_folder)
        write_json(summary_file, summary)
        writer = csv.DictWriter(file, CURVE_COLUMNS, lineterminator="\n")
        writer.writeheader()
        writer.writerows(curve)


if __name__ == "__main__":
    run(main)
