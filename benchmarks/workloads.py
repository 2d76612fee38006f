"""PAGE at the paper's size, and random examples of full length."""

import numpy as np
import torch

from pipeline.dataset.vectors import Example
from pipeline.dataset.vocabulary import FIRST_WORD
from pipeline.decoding.params import DecodeSettings
from pipeline.left_out_params import LEFT_OUT
from pipeline.models.base import Generator, build_generator
from pipeline.models.params import ModelSettings
from pipeline.models.registry import SYSTEMS
from pipeline.training.params import TrainSettings
from pipeline.training.process_group import ProcessGroup
from pipeline.training.step import Stepper

VOCAB_SIZE, BOW_SIZE = 50_000, 10_000
QUESTION_TOKENS, SNIPPETS, SNIPPET_TOKENS, ANSWER_TOKENS = 25, 5, 50, 50
BATCH_SIZE = TrainSettings().batch_size
# An untrained model has no idea when to stop, so every answer gets the paper's mean length.
BEAM_10 = DecodeSettings(beam_size=10, min_tokens=ANSWER_TOKENS, max_tokens=ANSWER_TOKENS)
PAPER_SIZE = ModelSettings(**LEFT_OUT["model"])  # With none of the additions to the paper.


def paper_model(device: torch.device, settings: ModelSettings = PAPER_SIZE) -> Generator:
    torch.manual_seed(0)
    return build_generator(SYSTEMS["page"].architecture, settings, VOCAB_SIZE, BOW_SIZE).to(device)


def stepper_for(model: Generator, settings: TrainSettings) -> Stepper:
    return Stepper(model, settings, steps=10**6, group=ProcessGroup(model.device))


def random_examples(count: int, seed: int = 0, shortest: float = 1.0) -> list[Example]:
    """Each text has between `shortest` and all of its full length."""
    rng = np.random.default_rng(seed)

    def text(full: int) -> list[int]:
        length = rng.integers(max(1, round(shortest * full)), full + 1)
        return rng.integers(FIRST_WORD, VOCAB_SIZE, length).tolist()

    examples = []
    for number in range(count):
        facts, history = ([text(SNIPPET_TOKENS) for _ in range(SNIPPETS)] for _ in range(2))
        places = np.concatenate(history) - FIRST_WORD
        words, counts = np.unique(places[places < BOW_SIZE], return_counts=True)
        texts = text(QUESTION_TOKENS), text(ANSWER_TOKENS), facts, history
        examples.append(Example(str(number), *texts, words.tolist(), counts.tolist(), []))
    return examples
