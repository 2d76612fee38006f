"""Cross-validation, for a test set that is too small to spare any for training.

Each fold is answered by a fit that never saw it.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from pipeline.layout import FOLDS, Paths
from pipeline.systems.base import System, TrainingData, read_folds, read_split
from pipeline.systems.messages import Example
from pipeline.training.resume import resumable


def folds_for(system: System, paths: Paths) -> list[int]:
    return read_folds(paths.examples) if system.cross_validated else []


def for_main_fit(system: System, data: TrainingData) -> TrainingData:
    """The fit that answers new questions."""
    return data if system.fits_all_folds else replace(data, folds=data.folds[1:])


def fit_folds(
    new_system: Callable[[], System], main: System, data: TrainingData, model: Path
) -> None:
    """Each fit starts from a new instance, so that nothing of the held-out fold is left in it."""
    for fold in data.folds:
        system, others = main, [other for other in data.folds if other != fold]
        checkpoint = data.resume.path.with_stem(f"{data.resume.path.stem}-fold-{fold}")
        with resumable(checkpoint, data.resume.key, fold) as resume:
            if others != list(for_main_fit(main, data).folds):
                system, label = new_system(), f"{data.label}, fold {fold}"
                system.fit(replace(data, label=label, resume=resume, folds=others))
            (model / FOLDS / str(fold)).mkdir(parents=True)
            system.save_fold(model / FOLDS / str(fold))


def held_out_parts(system: System, paths: Paths, model: Path) -> Iterator[dict[str, Example]]:
    """The test set, in parts. The system is loaded with the right fit before each is given."""
    folds = folds_for(system, paths)
    if not folds:
        yield read_split(paths.examples, "test")
    for fold in folds:
        system.load_fold(model / FOLDS / str(fold))
        yield read_split(paths.examples, "test", [fold])
