"""In training, the guidance comes from the reference. The reader has no part in it."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from pathlib import Path

import torch
from torch import Tensor

from pipeline.dataset import vectors
from pipeline.dataset.params.vectorize import VectorizeParams
from pipeline.dataset.vectorize import Vectorizer
from pipeline.errors import PageqaError
from pipeline.grounding.verdicts import opening_verdict, without_verdict
from pipeline.layout import in_project
from pipeline.reader.base_model import BaseModel
from pipeline.reader.stored import SHIPPED, StoredReader
from pipeline.systems.base import TrainingData
from pipeline.systems.grounded.params import GroundedParams
from pipeline.systems.guided.guidance import READER, Guidance, Guide, without_verdict_words
from pipeline.systems.guided.params import GuidedTraining
from pipeline.systems.messages import Example
from pipeline.systems.neural.fitting import NeuralFitting
from pipeline.systems.neural.vectorizing import vectorized
from pipeline.text.stop_words import is_content_word
from pipeline.training.job import Examples


class GuidedFitting(NeuralFitting):
    class Params(NeuralFitting.Params):
        vectorize: VectorizeParams
        guided: GuidedTraining
        grounded: GroundedParams

    def save(self, folder: Path) -> None:
        self.save_fold(folder)
        self._reader.copy_to(folder / READER)

    def save_fold(self, folder: Path) -> None:
        super().save(folder)
        self._guide.save(folder)

    def _examples(self, data: TrainingData) -> Examples:
        if self.params.train.vote_weight or self.params.train.helpful_steps:
            raise PageqaError(
                "page_guided sees no votes. Set train.vote_weight and train.helpful_steps to 0."
            )
        params, train = self.params.guided, data.train()
        self._guide = Guide.fit(train)
        train = [guided_by_reference(each, params.supporting_facts) for each in train]
        if params.min_support:
            read = self.params.vectorize.facts
            train = [each for each in train if support(each, read) >= params.min_support]
            if not train:
                raise PageqaError("no answer has enough support. Lower guided.min_support.")
        if params.balanced:
            train = with_sides_balanced(train)
        valid = [guided_by_reference(each, False) for each in data.valid()]
        return Examples(self._vectorize(train), self._vectorize(valid))

    def _vectorize(self, examples: Sequence[Example]) -> list[vectors.Example]:
        made = vectorized(examples, Vectorizer(self._vocabulary, self.params.vectorize))
        if self.params.guided.persona_verdicts:
            return made
        return [without_verdict_words(each, self._vocabulary) for each in made]

    def _embeddings(self) -> Tensor | None:
        if not self.params.guided.pretrained_embeddings:
            return None
        size = self.params.model.hidden_size
        return word_embeddings(self._reader.base(), self._vocabulary.words, size)

    @cached_property
    def _reader(self) -> StoredReader:
        folder = self.params.grounded.model
        return StoredReader.open(in_project(folder) if folder else SHIPPED)


def guided_by_reference(example: Example, supporting_facts: bool) -> Example:
    ranking = list(range(len(example.question.product_facts)))
    if supporting_facts:
        said, facts = _new_words(example), example.question.product_facts
        ranking.sort(key=lambda place: -len(said & _content_words(facts[place].tokens)))
    guidance = Guidance(opening_verdict(example.answer.text), ranking)
    return example._replace(question=guidance.applied_to(example.question))


def support(example: Example, facts: int | None) -> float:
    """The share of what the answer adds to the question that is in so many of its facts."""
    said, read = _new_words(example), example.question.product_facts[:facts]
    unsupported = said.difference(*(_content_words(fact.tokens) for fact in read))
    return 1 - len(unsupported) / max(1, len(said))


def with_sides_balanced(examples: list[Example]) -> list[Example]:
    """The rarer verdict's examples are repeated, which weighs them more in the loss."""
    yes, no = (
        [each for each in examples if opening_verdict(each.answer.text) == side]
        for side in ("yes", "no")
    )
    rarer, missing = min(yes, no, key=len), abs(len(yes) - len(no))
    return examples + [rarer[at % len(rarer)] for at in range(missing if rarer else 0)]


def word_embeddings(base: BaseModel, words: Sequence[str], size: int) -> Tensor:
    """The mean of each word's subwords on up to `size` principal axes, as long as a random row."""
    subwords = base.network().words
    spelt = base.tokenizer().encode_batch(list(words), add_special_tokens=False)
    rows = torch.stack([subwords[each.ids or [0]].float().mean(0) for each in spelt])
    axes = torch.linalg.svd(rows - rows.mean(0), full_matrices=False).U[:, :size]
    return torch.nn.functional.normalize(axes) * (axes.shape[1] / size) ** 0.5


def _new_words(example: Example) -> frozenset[str]:
    said = _content_words(without_verdict(example.answer.tokens))
    return said - _content_words(example.question.tokens)


@lru_cache(50_000)  # Many questions share a product's facts.
def _content_words(tokens: str) -> frozenset[str]:
    return frozenset(filter(is_content_word, tokens.split()))
