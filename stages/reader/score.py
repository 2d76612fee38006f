"""Score the reader on the test products, beside BM25 and the frozen models."""

from pipeline.evaluation.params import EvaluateParams
from pipeline.io.files import staged, staged_folder, write_json
from pipeline.layout import ReaderPaths
from pipeline.params import load_section
from pipeline.reader_training.cases import read_cases
from pipeline.reader_training.scores import score, write_tables
from pipeline.training.params import RunSettings
from stages.common import run


def main() -> None:
    cases = [case for case in read_cases(ReaderPaths.held_out) if case.split == "test"]
    resamples = load_section("evaluate", EvaluateParams).resamples
    settings = load_section("run", RunSettings)
    scored = score(cases, ReaderPaths.model, settings, resamples) if cases else []
    summary: dict[str, dict[str, object]] = {}
    for dataset, system, estimates, _ in scored:
        means = {
            name: round(each.mean, 4) for name, each in estimates.items() if each.mean is not None
        }
        summary.setdefault(dataset, {})[system] = means
    with (
        staged_folder(ReaderPaths.tables) as folder,
        staged(ReaderPaths.metrics / "scores.json") as file,
    ):
        write_tables(scored, folder)
        write_json(file, summary)


if __name__ == "__main__":
    run(main)
