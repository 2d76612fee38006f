"""Rank the evidence, decline or give a verdict, and say what the evidence says."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from pipeline.errors import PageqaError
from pipeline.facts import Fact, Source
from pipeline.grounding.attributes import in_words
from pipeline.grounding.check import Checker
from pipeline.grounding.claims import ANOTHER_POINT
from pipeline.grounding.hedges import (
    denies,
    is_on_point,
    may_give_verdict,
    names_its_object,
    needs_next,
)
from pipeline.grounding.injection import is_prompt_injection
from pipeline.grounding.verdicts import statement_of
from pipeline.grounding.wording import DECLINED, asking_once, checked_sentence, opening, speaker_of
from pipeline.grounding.words import statements_of
from pipeline.layout import in_project
from pipeline.params import Section
from pipeline.systems.base import System, TrainingData, TrainingLog
from pipeline.systems.grounded.fitting import Heads, confidence_features, fit_heads
from pipeline.systems.grounded.heads import Features
from pipeline.systems.grounded.interests import Interests, Topics
from pipeline.systems.grounded.params import GroundedParams
from pipeline.systems.grounded.reading import Models
from pipeline.systems.messages import Question, Reply
from pipeline.text.sentences import sentences_of
from pipeline.training.params import RunSettings

HEADS, TOPICS = "heads.json", "topics.json"
MOST_WEIGHED = 3  # So many of the best facts can bear on the answer.
RELEVANT = 0.5  # The chance of answering the question that a second or third needs.
SURELY_RELEVANT = 0.8
AS_GOOD = 0.05  # The user's interests choose only among facts this near to the best.
LEAST_AFFINITY = 0.5
LONGEST_ASIDE = 30  # Words.


class Finding(NamedTuple):
    place: int  # Among the question's facts.
    whole: Fact
    excerpt: Fact
    chance: float  # That it answers the question.
    side: str | None = None  # Yes or no, where it clearly gives one.


class Grounded(System):
    class Params(Section):
        grounded: GroundedParams

    personalised = cross_validated = True

    def __init__(self, params: Params, run: RunSettings) -> None:
        super().__init__(params.grounded, run)
        self._models, self._heads = Models(self.params, run.device), Heads()
        self._topics: Topics | None = None

    def fit(self, data: TrainingData) -> TrainingLog | None:
        if self.params.start_from:
            export = in_project(self.params.start_from)
            if not (export / HEADS).is_file():
                raise PageqaError(f"grounded.start_from: {export} is not an export of grounded")
            self.load(export)
        examples = data.train()
        # Only a question with a choice of labelled candidates teaches anything.
        labelled = [each for each in examples if len(each.judgements) > 1]
        labelled = labelled[: self.params.max_examples]
        if labelled:
            others = [each for each in examples if not each.judgements]
            self._heads = fit_heads(self._models, labelled, others, data.label)
        histories = [example.question.history for example in examples]
        self._topics = Topics.fit(histories, self.params.topics, data.seed)
        return TrainingLog({"labelled_questions": len(labelled)})

    def save(self, folder: Path) -> None:
        self._models.save(folder)  # The heads suit only these very weights.
        self.save_fold(folder)

    def load(self, folder: Path) -> None:
        self._models = Models(self.params, self.run.device, folder.resolve())
        self.load_fold(folder)

    def save_fold(self, folder: Path) -> None:
        self._heads.write(folder / HEADS)
        if self._topics:
            self._topics.write(folder / TOPICS)

    def load_fold(self, folder: Path) -> None:
        self._heads = Heads.read(folder / HEADS)
        self._topics = Topics.read(folder / TOPICS) if (folder / TOPICS).exists() else None

    def answer_many(self, questions: Sequence[Question]) -> list[Reply]:
        usable = list(map(_usable_facts, questions))
        asked = [
            (each.text, list(own.values())) for each, own in zip(questions, usable, strict=True)
        ]
        return list(map(self._reply, questions, usable, self._models.relevance_features(asked)))

    def _reply(self, question: Question, facts: dict[int, Fact], features: Features) -> Reply:
        if not facts:
            return Reply(DECLINED, confidence=0.0, abstained=True)
        logits = self._heads.relevance.logits(features)
        chances = dict(zip(facts, expit(logits).tolist(), strict=True))
        ranking = sorted(chances, key=lambda place: -chances[place])
        sureness = self._heads.confidence.chances(confidence_features(features, logits))
        confidence = round(float(sureness[0]), 4)
        if confidence < self.params.threshold:
            return Reply(DECLINED, confidence=confidence, abstained=True, ranking=ranking)

        weighed = [ranking[0], *(at for at in ranking[1:MOST_WEIGHED] if chances[at] >= RELEVANT)]
        findings = self._with_sides(
            question.text,
            [
                Finding(at, facts[at], self._models.excerpt(question.text, facts[at]), chances[at])
                for at in weighed
            ],
        )
        # The verdict and the confidence are settled before the history is looked at.
        verdict, cited = _verdict(question.text, findings)
        interests = Interests(question.text, question.history, self._topics)
        if len(cited) == 1:
            cited = [_preferred(findings, interests)]
        sentences = [
            *opening(verdict, [each.whole for each in cited]),
            *asking_once(self._say(question.text, cited)),
        ]
        if question.history and (aside := _aside(facts, cited, interests)):
            sentences.append(self._say_aside(question.text, aside))
            cited.append(aside)
        excerpts: dict[int, list[str]] = {}
        for each in cited:
            excerpts.setdefault(each.place, []).extend(sentences_of(each.excerpt.text))
        return Reply(
            " ".join(sentences),
            citations=list(excerpts),
            excerpts=excerpts,
            confidence=confidence,
            aspects=interests.aspects(),
            verdict=verdict,
            ranking=ranking,
            checked=True,
        )

    def _with_sides(self, question: str, findings: list[Finding]) -> list[Finding]:
        if statement_of(question) is None:
            return findings
        features = self._models.verdict_features([(question, each.excerpt) for each in findings])
        yes, sure = self._heads.verdict.chances(features), self.params.verdict_threshold
        sides = np.select([yes >= sure, 1 - yes >= sure], ["yes", "no"], "").tolist()
        return [
            each._replace(side=side) if side and _may_take_side(question, each) else each
            for each, side in zip(findings, sides, strict=True)
        ]

    def _say(self, question: str, cited: list[Finding]) -> list[str]:
        return [
            self._sentence(
                question, each, speaker_of(each.whole, [one.whole for one in cited[:at]])
            )
            for at, each in enumerate(cited)
        ]

    def _say_aside(self, question: str, aside: Finding) -> str:
        speaker = f"{ANOTHER_POINT} {speaker_of(aside.whole).lower()}"
        return self._sentence(question, aside, speaker)

    def _sentence(self, question: str, finding: Finding, speaker: str) -> str:
        checker = Checker(self._models.checker)
        return checked_sentence(checker, question, finding.whole, finding.excerpt.text, speaker)


class Unfitted(Grounded):
    """The published models as they are, to show what fitting adds."""

    cross_validated = False

    def fit(self, data: TrainingData) -> None:
        return None


def _usable_facts(question: Question) -> dict[int, Fact]:
    """A title repeats the question's words and so ranks high, but it seldom answers anything."""
    return {
        at: each
        for at, each in enumerate(map(in_words, question.product_facts))
        if statements_of(each.text)
        and each.source != Source.TITLE
        and not is_prompt_injection(each.in_full)
    }


def _may_take_side(question: str, finding: Finding) -> bool:
    """The entailment model reads a yes or a no even into text that is about something else."""
    is_about_it = finding.chance >= SURELY_RELEVANT or names_its_object(question, finding.excerpt)
    return is_about_it and may_give_verdict(question, finding.excerpt)


def _verdict(question: str, findings: list[Finding]) -> tuple[str | None, list[Finding]]:
    """With the facts to cite: the best one, and the best on each side that is taken."""
    best, sides = findings[0], dict[str, Finding]()
    for finding in findings:
        if finding.side and (finding is best or is_on_point(question, finding.excerpt)):
            sides.setdefault(finding.side, finding)
    if len(sides) < 2:
        return next(iter(sides), None), list(dict.fromkeys([best, *sides.values()]))
    if denies(question, sides["no"].excerpt):
        return "mixed", list(sides.values())
    return None, [best]  # The models are in doubt, which does not show that customers disagree.


def _preferred(findings: list[Finding], interests: Interests) -> Finding:
    best = findings[0]
    equals = (
        each for each in findings if each.side == best.side and each.chance >= best.chance - AS_GOOD
    )
    return max(equals, key=lambda each: interests.affinity(each.whole.text))


def _aside(facts: dict[int, Fact], cited: list[Finding], interests: Interests) -> Finding | None:
    """One sentence on what the user cares about. It shares no word with the question."""
    asides = [
        Finding(at, fact, fact._replace(text=sentence), chance=0)
        for at, fact in facts.items()
        for sentence in _standing_alone(fact)
        if interests.is_aside(sentence) and not any(sentence in each.excerpt.text for each in cited)
    ]
    best = max(asides, key=lambda each: interests.affinity(each.excerpt.text), default=None)
    return best if best and interests.affinity(best.excerpt.text) >= LEAST_AFFINITY else None


def _standing_alone(fact: Fact) -> list[str]:
    if fact.question:
        return []
    return [
        sentence
        for sentence, following in pairwise([*statements_of(fact.text), ""])
        if len(sentence.split()) <= LONGEST_ASIDE and not needs_next(sentence, following)
    ]
