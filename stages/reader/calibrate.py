"""Fit the confidence and choose the threshold, on the validation products."""

import shutil

from pipeline.io.files import staged_folder
from pipeline.layout import ReaderPaths
from pipeline.params import load_section
from pipeline.reader.stored import DIFFERENCE, StoredReader
from pipeline.reader_training.calibration import calibrated
from pipeline.reader_training.cases import LABELLED, read_cases
from pipeline.reader_training.params import ReaderParams
from pipeline.reader_training.trials import grounded_with, trials_of
from pipeline.training.params import RunSettings
from stages.common import run


def main() -> None:
    held_out = read_cases(ReaderPaths.held_out)
    cases = [case for case in held_out if (case.dataset, case.split) == (LABELLED, "valid")]
    system = grounded_with(ReaderPaths.trained, load_section("run", RunSettings))
    readings = [(trial, system.read(trial.question)) for trial in trials_of(cases, "grounded")]
    useful = load_section("reader", ReaderParams).useful
    with staged_folder(ReaderPaths.model) as folder:
        calibrated(StoredReader.open(ReaderPaths.trained).card, readings, useful).write(folder)
        shutil.copyfile(ReaderPaths.trained / DIFFERENCE, folder / DIFFERENCE)


if __name__ == "__main__":
    run(main)
