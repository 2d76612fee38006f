"""What the published models, and a few rules, make of a question and its facts."""

import math
import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from weakref import WeakValueDictionary

import numpy as np

from pipeline.facts import Fact, Source
from pipeline.grounding.hedges import is_unsure, nearest_clause, needs_next
from pipeline.grounding.reported_speech import FIRST_PERSON
from pipeline.grounding.verdicts import opening_verdict, statement_of
from pipeline.grounding.words import clauses_of, content_stems, is_negated
from pipeline.layout import in_project
from pipeline.systems.grounded.heads import Features
from pipeline.systems.grounded.params import GroundedParams
from pipeline.text.cross_encoder import CrossEncoder
from pipeline.text.sentences import sentences_of

MODELS = ("ranker", "reader", "checker")
_PASSING_ON = re.compile(r"contact|sorry")
_MEASURE = re.compile(
    r"how (many|much|long|big|tall|wide|heavy)|size|dimension|weigh|height|width|length"
)
_LIMITING = re.compile(r"\b(only|unfortunately|sorry|separately|instead|too|need)\b")
_SIDES = {"yes": 1, "no": -1}
# The fits of all folds share the models, and so what those have already read.
_IN_USE: WeakValueDictionary[tuple[str, str], CrossEncoder] = WeakValueDictionary()
Asked = tuple[str, list[Fact]]


class Models:
    """Each is loaded on first use: from `folder` if that is set, or else by its param."""

    def __init__(self, params: GroundedParams, device: str, folder: Path | None = None) -> None:
        self._params, self._device, self._folder = params, device, folder

    @cached_property
    def ranker(self) -> CrossEncoder:
        return self._load("ranker")

    @cached_property
    def reader(self) -> CrossEncoder:
        return self._load("reader")

    @cached_property
    def checker(self) -> CrossEncoder:
        return self._load("checker")

    def save(self, folder: Path) -> None:
        for name in MODELS:
            getattr(self, name).save(folder / name)

    def relevance_features(self, asked: Sequence[Asked]) -> list[Features]:
        """For each question. The fast ranker sees every fact, and the slow reader its best."""
        pairs = [[(question, each.in_full) for each in facts] for question, facts in asked]
        self.ranker.read([pair for own in pairs for pair in own])  # In batches of like length.
        scores = [self.ranker.relevance(own) for own in pairs]
        shortlists = [np.argsort(-own, kind="stable")[: self._params.shortlist] for own in scores]
        short_pairs = [
            [(question, facts[row].text) for row in rows]
            for (question, facts), rows in zip(asked, shortlists, strict=True)
        ]
        self.reader.read([pair for own in short_pairs for pair in own])
        found = []
        for at, (question, facts) in enumerate(asked):
            read = dict(zip(shortlists[at], self.reader.relevance(short_pairs[at]), strict=True))
            signs = [
                {"ranker": scores[at][row], "shortlisted": row in read, "reader": read.get(row, 0)}
                | _relevance_signs(question, fact)
                for row, fact in enumerate(facts)
            ]
            read_states = self.reader.read(short_pairs[at]).states
            states = np.full((len(facts), read_states.shape[1]), np.nan, np.float32)
            states[shortlists[at]] = read_states
            found.append(Features(signs, np.hstack([self.ranker.read(pairs[at]).states, states])))
        return found

    def verdict_features(self, asked: Sequence[tuple[str, Fact]]) -> Features:
        """A row for each yes/no question with an excerpt."""
        pairs = [(fact.text, statement_of(question) or question) for question, fact in asked]
        entailed, _, contradicted = self.checker.inference(pairs).T
        signs = [
            {"entailed": margin} | _verdict_signs(question, fact)
            for (question, fact), margin in zip(asked, entailed - contradicted, strict=True)
        ]
        return Features(signs, self.checker.read(pairs).states)

    def excerpt(self, question: str, fact: Fact) -> Fact:
        """The best sentence, with its neighbours where it would mislead without them."""
        sentences = sentences_of(fact.text)
        if len(sentences) < 2 or fact.source in (Source.ATTRIBUTE, Source.TITLE):
            return fact
        while len(sentences) > 1 and sentences[-1].endswith("?"):  # Nothing answers these.
            sentences.pop()
        best = int(self.ranker.relevance([(question, each) for each in sentences]).argmax())
        start = 0 if best == 1 and opening_verdict(fact.text) else best
        end = best + 1
        if end < len(sentences) and (
            sentences[best].endswith("?") or needs_next(*sentences[best : end + 1])
        ):
            end += 1
        return fact._replace(text=" ".join(sentences[start:end]))

    def _load(self, name: str) -> CrossEncoder:
        source = str(self._folder / name) if self._folder else getattr(self._params, name)
        key = source, self._device
        model = _IN_USE.get(key)
        if model is None:
            model = CrossEncoder(source, f"grounded.{name}", self._device, in_project("."))
            _IN_USE[key] = model
        return model


def _relevance_signs(question: str, fact: Fact) -> dict[str, float]:
    asked, said = content_stems(question), content_stems(fact.text)
    replied_to, text = content_stems(fact.question), fact.text.lower()
    length = len(text.split())
    return {
        "is_answer": fact.source == Source.ANSWER,
        "is_attribute": fact.source == Source.ATTRIBUTE,
        "first_person": bool(FIRST_PERSON.search(text)),
        "asked_words_said": _share(asked, said),
        "asked_words_in_its_question": _share(asked, replied_to),
        "its_question_words_asked": _share(replied_to, asked),
        "asked_numbers_missing": _missing_numbers(asked, said | replied_to),
        "length": math.log1p(length),
        "is_fragment": length < 5,
        "new_words": math.log1p(len(said - asked)),
        "is_unsure": is_unsure(text),
        "passes_it_on": bool(_PASSING_ON.search(text)),
        "is_question": text.endswith("?"),
        "opens_with_verdict": opening_verdict(text) is not None,
        "is_negated": is_negated(text),
        "gives_measure": bool(_MEASURE.search(question.lower()) and re.search(r"\d", text)),
        "asks_yes_or_no": statement_of(question) is not None,
        "question_length": math.log1p(len(asked)),
    }


def _verdict_signs(question: str, fact: Fact) -> dict[str, float]:
    asked, said = content_stems(question), content_stems(fact.text)
    replied_to, clauses = content_stems(fact.question), clauses_of(fact.text) or [""]
    is_attribute = fact.source == Source.ATTRIBUTE  # As in "batteries required: no".
    reply = fact.text.partition(": ")[2] if is_attribute else fact.text
    own_verdict = _SIDES.get(opening_verdict(reply) or "", 0)
    return {
        "own_verdict": own_verdict,
        "own_verdict_on_like_question": own_verdict
        * _share(asked | replied_to, asked & replied_to),
        "is_negated": is_negated(fact.text),
        "nearest_clause_negated": is_negated(nearest_clause(question, fact)),
        "first_clause_negated": is_negated(clauses[0]),
        "question_negated": is_negated(statement_of(question) or question),
        "asked_words_said": _share(asked, said),
        "asked_numbers_missing": _missing_numbers(asked, said | replied_to),
        "is_limiting": bool(_LIMITING.search(fact.text.lower())),
    }


def _share(stems: set[str], among: set[str]) -> float:
    return len(stems & among) / max(1, len(stems))


def _missing_numbers(asked: set[str], said: set[str]) -> float:
    numbers = {stem for stem in asked if stem[-1].isdigit()}
    return _share(numbers, numbers - said)
