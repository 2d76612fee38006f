"""The three heads: as they start out, and fitted to labelled examples."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from pipeline.dataset.labels import ANSWERS_IT, HELPS
from pipeline.errors import PageqaError, require_known_version
from pipeline.grounding.attributes import in_words
from pipeline.grounding.verdicts import opening_verdict, statement_of
from pipeline.io.files import read_json, write_json
from pipeline.runtime.progress import progress
from pipeline.systems.grounded.heads import Features, Head
from pipeline.systems.grounded.reading import Models
from pipeline.systems.messages import Example

HEADS_VERSION = 1
INNER_FOLDS = 5
QUESTIONS_AT_ONCE = 50
TARGETS = {ANSWERS_IT: 1.0, HELPS: 0.4}  # By label.
NO_RUNNER_UP = -2.0  # The logit of a poor candidate.
# Unfitted, the weights are round numbers that suit the default models.
RELEVANCE = Head(-0.65, {"ranker": 0.2, "shortlisted": 1.0, "reader": 0.1, "is_unsure": -1.5})
CONFIDENCE = Head(-0.15, {"best": 0.8})
VERDICT = Head(0.5, {"entailed": 0.3, "own_verdict": 1.0, "nearest_clause_negated": -1.0})


@dataclass(frozen=True)
class Heads:
    relevance: Head = RELEVANCE
    confidence: Head = CONFIDENCE
    verdict: Head = VERDICT

    @classmethod
    def read(cls, path: Path) -> "Heads":
        try:
            stored = read_json(path)
            require_known_version(stored.pop("format_version"), HEADS_VERSION, path)
            return cls(**{name: Head(**head) for name, head in stored.items()})
        except (ValueError, TypeError, KeyError, AttributeError) as error:
            raise PageqaError(f"{path} is damaged: {error}") from error

    def write(self, path: Path) -> None:
        write_json(path, {"format_version": HEADS_VERSION} | asdict(self))


def confidence_features(features: Features, logits: np.ndarray) -> Features:
    """One row. The best candidate is likelier to be right if a second one is good too."""
    best, *others = np.argsort(-logits, kind="stable")
    signs = {
        "best": logits[best],
        "runner_up": max(NO_RUNNER_UP, logits[others[0]]) if others else NO_RUNNER_UP,
        "reader": features.signs[best]["reader"],
    }
    return Features([signs], np.zeros((1, 0)))


def fit_heads(
    models: Models, labelled: Sequence[Example], others: Sequence[Example], label: str
) -> Heads:
    """`others` teach only verdicts, and only where they have a single fact."""
    asked = [(one.text, list(map(in_words, one.product_facts))) for one, *_ in labelled]
    features: list[Features] = []
    with progress(label, len(asked), "question") as bar:
        for start in range(0, len(asked), QUESTIONS_AT_ONCE):
            features += models.relevance_features(asked[start : start + QUESTIONS_AT_ONCE])
            bar.update(len(features) - bar.n)
    targets = [
        np.array([TARGETS.get(one.label, 0.0) for one in each.judgements]) for each in labelled
    ]
    return Heads(
        _fit_relevance(features, targets),
        _fit_confidence(features, targets),
        _fit_verdict(models, [*labelled, *others]),
    )


def _fit_relevance(features: list[Features], targets: list[np.ndarray]) -> Head:
    return RELEVANCE.fitted(Features.joined(features), np.concatenate(targets))


def _fit_confidence(features: list[Features], targets: list[np.ndarray]) -> Head:
    """On rankings of questions that the ranking head did not learn from, as new ones will be."""
    if len(features) < INNER_FOLDS:
        return CONFIDENCE
    rows, is_right = [], []
    for fold in range(INNER_FOLDS):
        kept = [at for at in range(len(features)) if at % INNER_FOLDS != fold]
        head = _fit_relevance([features[at] for at in kept], [targets[at] for at in kept])
        for at in range(fold, len(features), INNER_FOLDS):
            logits = head.logits(features[at])
            rows.append(confidence_features(features[at], logits))
            is_right.append(targets[at][logits.argmax()] == TARGETS[ANSWERS_IT])
    return CONFIDENCE.fitted(Features.joined(rows), np.array(is_right))


def _fit_verdict(models: Models, examples: Sequence[Example]) -> Head:
    """From each candidate whose written answer opens with yes or no."""
    asked, is_yes = [], []
    for question, answer, judgements in examples:
        written = [each.written for each in judgements] or [answer.text]
        if len(written) != len(question.facts):
            continue
        for fact, text in zip(map(in_words, question.product_facts), written, strict=True):
            verdict = opening_verdict(text)
            if verdict and statement_of(question.text):
                asked.append((question.text, models.excerpt(question.text, fact)))
                is_yes.append(verdict == "yes")
    # Most verdicts are yes. Balanced, the head is as ready to say no.
    return VERDICT.fitted(models.verdict_features(asked), np.array(is_yes, bool), balanced=True)
