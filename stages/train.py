"""Fit one system, resuming if an identical run was interrupted."""

import csv
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from pipeline.io.files import read_json, staged, staged_folder, write_json
from pipeline.layout import PROVENANCE, Paths, fitting_recipe, is_wanted
from pipeline.params import load_section
from pipeline.registry import Recipe
from pipeline.systems.base import System, TrainingData, TrainingLog
from pipeline.systems.folds import fit_folds, folds_for, for_main_fit
from pipeline.tracking.provenance import Provenance
from pipeline.training.params import RunSettings
from pipeline.training.resume import resumable
from stages.common import run

CURVE_COLUMNS = ("step", "train_loss", "train_nll", "valid_nll")


def main(category: str, system: str, seed: int) -> None:
    paths, name = Paths(category), f"{system}-{seed}"
    if not read_json(is_wanted(name)):  # DVC's matrix has a stage for it all the same.
        with _outputs(paths, name, TrainingLog()) as folder:
            (folder / "skipped").write_text(f"{system} is in one_seed.\n")
        return
    recipe = Recipe.read(fitting_recipe(system))
    made_with = Provenance.of_recipe("system", recipe)
    made_with |= Provenance.of_data([paths.examples, paths.vocabulary, paths.vectors])
    new_learner = partial(recipe.build, load_section("run", RunSettings))
    learner: System = new_learner()
    with resumable(paths.checkpoint(name), made_with) as resume:
        data = TrainingData(name, seed, paths, resume, folds_for(learner, paths))
        log = learner.fit(for_main_fit(learner, data)) or TrainingLog()
        with _outputs(paths, name, log) as folder:
            learner.save(folder)
            fit_folds(new_learner, learner, data, folder)
            made_with.write(folder / PROVENANCE)


@contextmanager
def _outputs(paths: Paths, name: str, log: TrainingLog) -> Iterator[Path]:
    """Gives the model's folder. None of them appears unless all are whole."""
    with (
        staged_folder(paths.model(name)) as folder,
        staged(paths.training_summary(name)) as summary_file,
        staged(paths.curve(name)) as curve_file,
        curve_file.open("w", newline="") as file,
    ):
        yield folder
        write_json(summary_file, log.summary)
        writer = csv.DictWriter(file, CURVE_COLUMNS, lineterminator="\n")
        writer.writeheader()
        writer.writerows(log.curve)


if __name__ == "__main__":
    run(main)
