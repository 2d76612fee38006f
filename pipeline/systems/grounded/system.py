"""Read the evidence, count who says what, and quote it or decline."""

from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np

from pipeline.facts import Source
from pipeline.grounding.attributes import in_words
from pipeline.io.files import read_json
from pipeline.layout import EXPORT_CONFIG, in_project
from pipeline.params import Section
from pipeline.reader.reading import FactReader
from pipeline.reader.stored import SHIPPED, Card, StoredReader
from pipeline.systems.base import System, TrainingData
from pipeline.systems.grounded.interests import Topics
from pipeline.systems.grounded.params import GroundedParams
from pipeline.systems.grounded.parts import in_context, parts_of
from pipeline.systems.grounded.replying import Part, reply
from pipeline.systems.grounded.weighing import ROUND, Finding, conclude
from pipeline.systems.messages import Question, Reply
from pipeline.text.sentences import sentence_bounds
from pipeline.text.words import has_word
from pipeline.training.params import RunSettings

READER, TOPICS = "fact_reader", "topics.json"
MOST_TRIMMED, UNCHANGED = 4, 0.1  # Sentences, and the change in any label's chance.


class Grounded(System):
    class Params(Section):
        grounded: GroundedParams

    personalised = quotes_only = True

    def __init__(self, params: Params, run: RunSettings) -> None:
        super().__init__(params.grounded, run)
        self._topics: Topics | None = None

    def fit(self, data: TrainingData) -> None:
        histories = [example.question.history for example in data.train()]
        self._topics = Topics.fit(histories, self.params.topics, data.seed)

    def save(self, folder: Path) -> None:
        self._stored.copy_to(folder / READER)
        if self._topics:
            self._topics.write(folder / TOPICS)

    def load(self, folder: Path) -> None:
        if (folder / READER).is_dir():
            self._stored = StoredReader.open(folder.resolve() / READER)
        else:
            self._stored = _with_base_of_older_export(self._stored, folder.resolve())
        self._topics = Topics.read(folder / TOPICS) if (folder / TOPICS).exists() else None

    @property
    def card(self) -> Card:
        return self._stored.card

    @property
    def threshold(self) -> float:
        own = self.params.threshold
        return self.card.threshold if own is None else own

    def answer(self, question: Question) -> Reply:
        return reply(
            question, self.read(question), self.threshold, self._topics, self._from_its_point
        )

    def read(self, question: Question) -> list[Part]:
        if not question.product_facts or not has_word(question.text):
            return []
        parts = parts_of(question.text)
        found = {
            text: conclude(self._findings(in_context(parts, at), question, len(parts) > 1))
            for at, text in enumerate(parts)
        }
        calibration = self.card.calibration
        return [
            Part(text, each, each.confidence(text, calibration)) for text, each in found.items()
        ]

    def _findings(self, asked: str, question: Question, is_part: bool) -> list[Finding]:
        """The facts were ranked for the whole question, so a part takes two rounds at least."""
        facts, findings = list(map(in_words, question.product_facts)), list[Finding]()
        for start in range(0, len(facts), ROUND):
            chances = self.reader.read(asked, facts[start : start + ROUND])
            for at, each in enumerate(chances, start):
                posts = question.posts[at] if question.posts else [facts[at]]
                arrival = question.arrivals.get(posts[0], 0)
                findings.append(Finding(at, facts[at], posts, each, arrival))
            goes_on = (is_part and not start) or any(each.side for each in findings[-ROUND // 2 :])
            if not goes_on:
                break
        return findings

    def _from_its_point(self, asked: str, finding: Finding) -> Finding:
        """Less the opening sentences that it can do without. Later ones may qualify it."""
        fact = finding.fact
        if fact.question or fact.source == Source.ATTRIBUTE:
            return finding
        starts = sentence_bounds(fact.text)[1:-1][:MOST_TRIMMED]
        tails = [fact._replace(text=fact.text[start:]) for start in starts]
        kept = finding
        for tail, chances in zip(tails, self.reader.read(asked, tails), strict=True):
            if np.abs(chances - finding.chances).max() > UNCHANGED:
                break
            kept = finding._replace(fact=tail)
        return kept

    @cached_property
    def _stored(self) -> StoredReader:
        return StoredReader.open(in_project(self.params.model) if self.params.model else SHIPPED)

    @cached_property
    def reader(self) -> FactReader:
        return FactReader(self._stored, self.run.device)

    @cached_property
    def entailment(self) -> FactReader:
        """The model that the reader started from, which judges a claim in place of a question."""
        return FactReader(self._stored, self.run.device, is_trained=False)


class Unfitted(Grounded):
    """The published model as it is, to show what the reader's training adds."""

    def fit(self, data: TrainingData) -> None:
        return None

    @cached_property
    def reader(self) -> FactReader:
        return self.entailment


def _with_base_of_older_export(reader: StoredReader, export: Path) -> StoredReader:
    """One of format 2 holds no reader. By default, its checker is the base model."""
    checker = read_json(export / EXPORT_CONFIG)["grounded"].get("checker")
    return (
        replace(reader, base_folder=export / "checker") if checker == reader.card.base else reader
    )
