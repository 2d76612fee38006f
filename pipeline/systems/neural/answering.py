"""A trained generator, from text to text."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch

from pipeline.dataset import vectors
from pipeline.dataset.params.vectorize import VectorizeParams
from pipeline.dataset.vectorize import Vectorizer
from pipeline.decoding.answers import decode, pieces_of_answer, write_answers
from pipeline.decoding.params import DecodeSettings
from pipeline.decoding.topics import read_topics, telling_words
from pipeline.layout import Paths
from pipeline.models.architecture import Architecture
from pipeline.models.batch import to_device
from pipeline.models.params import ModelSettings
from pipeline.models.storage import load_model
from pipeline.params import Section
from pipeline.runtime.progress import progress
from pipeline.systems.base import System, read_folds
from pipeline.systems.messages import Aspect, Example, Question, Reference, Reply
from pipeline.systems.neural.vectorizing import vectorized
from pipeline.training.hardware import memory_advice, pick_device, prepare_memory
from pipeline.training.params import RunSettings

ASPECTS, ASPECT_WORDS = 3, 5
LEAST_SHARE = 0.01  # A smaller aspect is left out, unless it is the largest.
NO_REFERENCE = Reference("", "")


class NeuralSystem(System):
    class Params(Section):
        vectorize: VectorizeParams
        model: ModelSettings
        decode: DecodeSettings

    cross_validated = True

    def __init__(self, params: Params, run: RunSettings, **parts: Any) -> None:
        super().__init__(params, run)
        self._parts = Architecture(**parts)
        self.personalised = self._parts.personalised

    def load(self, folder: Path) -> None:
        device = pick_device(self.run.device)
        settings = self.params.model.without_defaults()
        model, self._vocabulary = load_model(self._parts, settings, folder)
        self._model = model.to(device)
        self._vectorizer = Vectorizer(self._vocabulary, self.params.vectorize)

    def answer_many(self, questions: Sequence[Question]) -> list[Reply]:
        return self._replies(questions, self.params.decode)

    def answer_test_set(self, examples: Sequence[Example], label: str) -> list[Reply]:
        return self._test_replies(examples, self.params.decode, label)

    def describe_topics(self, paths: Paths) -> dict[str, Any]:
        if not self._parts.topics:
            return {}
        train = vectors.read_examples(paths.vectors, "train")
        if read_folds(paths.examples):  # Then the test examples may have all of the histories.
            train += vectors.read_examples(paths.vectors, "test")
        return read_topics(self._model, train, self._vocabulary)

    @torch.inference_mode()
    def _replies(self, questions: Sequence[Question], settings: DecodeSettings) -> list[Reply]:
        examples = self._vectorize([Example(question, NO_REFERENCE) for question in questions])
        batch = self._model.in_own_tokens(examples)
        written = decode(self._model, batch, settings)
        replies = []
        for example, ids, aspects in zip(batch, written, self._aspects(batch), strict=True):
            pieces = pieces_of_answer(self._model, ids, example.unknown, self._vocabulary)
            text = "".join(pieces).strip()
            replies.append(Reply(text, aspects=aspects, warning=self._model.warning))
        return replies

    def _test_replies(
        self, examples: Sequence[Example], settings: DecodeSettings, label: str
    ) -> list[Reply]:
        prepare_memory(self._model.device)
        answers = write_answers(
            self._model,
            self._vectorize(examples),
            self._vocabulary,
            settings,
            self.run.decode_batch_size,
        )
        with memory_advice("Lower run.decode_batch_size."):
            written = list(progress(label, len(examples), "answer", iterable=answers))
        return [
            Reply(
                answer.answer,
                pieces=answer.pieces,
                sources=answer.sources,
                reference_nll=answer.reference_nll,
                warning=self._model.warning,
            )
            for answer in sorted(written, key=lambda answer: int(answer.example_id))
        ]

    def _vectorize(self, examples: Sequence[Example]) -> list[vectors.Example]:
        return vectorized(examples, self._vectorizer, self._parts.pretrained)

    def _aspects(self, batch: list[vectors.Example]) -> list[list[Aspect]]:
        model, words = self._model, self._vocabulary.bow_words
        if not self._parts.topics:
            return [[] for _ in batch]
        all_shares, topic_words = model.topics(to_device(model.collate(batch), model.device))
        top_places = telling_words(topic_words)[:, :ASPECT_WORDS].tolist()
        top_words = [[words[place] for place in places] for places in top_places]
        return [
            _largest_aspects(shares, top_words) if example.bow_words else []
            for example, shares in zip(batch, all_shares.tolist(), strict=True)
        ]


def _largest_aspects(shares: list[float], top_words: list[list[str]]) -> list[Aspect]:
    largest = sorted(range(len(shares)), key=lambda topic: -shares[topic])[:ASPECTS]
    return [
        Aspect(topic + 1, round(shares[topic], 3), list(top_words[topic]))
        for topic in largest
        if shares[topic] >= min(LEAST_SHARE, max(shares))
    ]
