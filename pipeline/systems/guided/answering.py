"""In answering, the guidance comes from the reader, and from the question's wording."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import TypeVar

import numpy as np

from pipeline.corpus.held_out import split_of
from pipeline.dataset import vectors
from pipeline.decoding.params import DecodeSettings
from pipeline.grounding.attributes import in_words
from pipeline.reader.labels import Label
from pipeline.reader.reading import FactReader
from pipeline.reader.stored import StoredReader
from pipeline.systems.guided.guidance import READER, Guidance, Guide, without_verdict_words
from pipeline.systems.guided.params import GuidedParams
from pipeline.systems.messages import Example, Question, Reply
from pipeline.systems.neural.answering import NeuralSystem

Told = TypeVar("Told", Question, Example)


class Guided(NeuralSystem):
    class Params(NeuralSystem.Params):
        guided: GuidedParams

    def load(self, folder: Path) -> None:
        self._stored = StoredReader.open(folder.resolve() / READER)
        self.load_fold(folder)

    def load_fold(self, folder: Path) -> None:
        super().load(folder)
        self._guide = Guide.load(folder)

    def answer_many(self, questions: Sequence[Question]) -> list[Reply]:
        guidance = [self._guidance(question, reads=True) for question in questions]
        told = list(map(Guidance.applied_to, guidance, questions))
        return self._write(self._replies, told, guidance)

    def answer_test_set(self, examples: Sequence[Example], label: str) -> list[Reply]:
        guidance = [self._guidance(each.question, self._may_read(each)) for each in examples]
        told = [
            example._replace(question=each.applied_to(example.question))
            for example, each in zip(examples, guidance, strict=True)
        ]
        return self._write(partial(self._test_replies, label=label), told, guidance)

    def _write(
        self,
        write: Callable[[list[Told], DecodeSettings], list[Reply]],
        told: list[Told],
        guidance: list[Guidance],
    ) -> list[Reply]:
        wanted = [each.decoding(self.params.decode, self.params.guided) for each in guidance]
        replies: dict[int, Reply] = {}
        for settings in dict.fromkeys(wanted):
            places = [place for place, each in enumerate(wanted) if each == settings]
            written = write([told[place] for place in places], settings)
            replies.update(zip(places, written, strict=True))
        return [_with_guidance(replies[place], each) for place, each in enumerate(guidance)]

    def _may_read(self, example: Example) -> bool:
        """The reader may have learnt from the very answers that any other product is tested on."""
        asin = example.question.asin
        is_unseen = asin is not None and split_of(asin) != "train"
        return is_unseen or not self.params.guided.unseen_products_only

    def _guidance(self, question: Question, reads: bool) -> Guidance:
        chances = np.zeros((len(question.product_facts), len(Label)))
        if reads and question.product_facts:
            chances = self._reader.read(question.text, list(map(in_words, question.product_facts)))
        return self._guide.guidance(question, chances, self.params.guided)

    def _vectorize(self, examples: Sequence[Example]) -> list[vectors.Example]:
        made = super()._vectorize(examples)
        if self.params.guided.persona_verdicts:
            return made
        return [without_verdict_words(each, self._vocabulary) for each in made]

    @cached_property
    def _reader(self) -> FactReader:
        return FactReader(self._stored, self.run.device)


def _with_guidance(reply: Reply, guidance: Guidance) -> Reply:
    """It gets no `verdict`, so that what counts is the one that it wrote."""
    return replace(reply, ranking=guidance.ranking, yes_chance=guidance.yes_chance)
