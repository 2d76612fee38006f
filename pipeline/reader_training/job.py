"""One training of the reader, from its pairs to its folder."""

from pathlib import Path

from pipeline.layout import in_project
from pipeline.reader.base_model import BaseModel
from pipeline.reader.difference import save_difference
from pipeline.reader.encoding import Encoder
from pipeline.reader.stored import DIFFERENCE, SHIPPED, Card, StoredReader
from pipeline.reader_training.cases import LABELLED
from pipeline.reader_training.loop import Trainer
from pipeline.reader_training.pair_table import Pair
from pipeline.reader_training.params import ReaderTraining
from pipeline.text.pretrained import CHECKER, name_or_folder
from pipeline.training.checkpoint import Checkpoint
from pipeline.training.hardware import flush_denormals, memory_advice, pick_device, prepare_memory
from pipeline.training.params import RunSettings
from pipeline.training.resume import ResumePoint

ENOUGH_LABELLED = 20_000  # Pairs, which is about 700 questions.


def train_reader(
    pairs: list[Pair], params: ReaderTraining, run: RunSettings, resume: ResumePoint, folder: Path
) -> list[dict[str, float]]:
    """With too little to start afresh from the usual base model, it tunes the shipped reader."""
    flush_denormals()
    device = pick_device(run.device)
    prepare_memory(device)
    is_enough = sum(pair.dataset == LABELLED for pair in pairs) >= ENOUGH_LABELLED
    if not params.start_from and (is_enough or params.base != CHECKER):
        name = name_or_folder(params.base, in_project(".").resolve())
        card, base = (
            Card(base=name, revision=params.revision),
            BaseModel.find(name, params.revision),
        )
        network = base.network()
    else:
        start = StoredReader.open(in_project(params.start_from) if params.start_from else SHIPPED)
        card, base, network = start.card, start.base(), start.network()
    trainer = Trainer(network, Encoder(base.tokenizer()), params, device)
    with memory_advice("Lower reader.train.batch_size."):
        log = trainer.train(
            pairs, Checkpoint(resume, run.checkpoint_every, device, trainer.in_bf16)
        )
    save_difference(network, base.network(), folder / DIFFERENCE)
    card.write(folder)
    return log
