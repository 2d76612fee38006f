"""Read the data, hold products out, and make the training pairs."""

from pipeline.config import load_params
from pipeline.io.files import staged, write_json
from pipeline.layout import ReaderPaths, in_project
from pipeline.reader_training.cases import write_cases
from pipeline.reader_training.examples import gather
from pipeline.reader_training.pair_table import write_pairs
from stages.common import run


def main() -> None:
    params = load_params()
    examples = gather(in_project(params.data.source), params.sections())
    with (
        staged(ReaderPaths.pairs) as pairs,
        staged(ReaderPaths.held_out) as held_out,
        staged(ReaderPaths.metrics / "data.json") as counts,
    ):
        write_pairs(pairs, examples.pairs)
        write_cases(held_out, examples.held_out)
        write_json(counts, examples.counts())


if __name__ == "__main__":
    run(main)
