"""Fine-tune the reader, resuming if an identical run was interrupted."""

from pipeline.io.files import staged, staged_folder, write_json
from pipeline.layout import READER_SETTINGS, ReaderPaths
from pipeline.params import load_section
from pipeline.reader_training.job import train_reader
from pipeline.reader_training.pair_table import read_pairs
from pipeline.reader_training.params import ReaderParams
from pipeline.tracking.digests import data_digest
from pipeline.training.params import RunSettings
from pipeline.training.resume import resumable
from stages.common import run


def main() -> None:
    params, settings = load_section("reader", ReaderParams).train, load_section("run", RunSettings)
    inputs = map(data_digest, [ReaderPaths.pairs, READER_SETTINGS / "code/reader.train.json"])
    with (
        resumable(ReaderPaths.checkpoint, params, *inputs) as resume,
        staged_folder(ReaderPaths.trained) as folder,
        staged(ReaderPaths.metrics / "training.json") as summary,
    ):
        log = train_reader(read_pairs(ReaderPaths.pairs), params, settings, resume, folder)
        write_json(summary, {f"epoch_{number}": each for number, each in enumerate(log, 1)})


if __name__ == "__main__":
    run(main)
