"""What PAGE is told: a verdict before the question, the best facts first, and a length."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from pipeline.dataset import vectors
from pipeline.dataset.vocabulary import Vocabulary
from pipeline.decoding.params import DecodeSettings
from pipeline.grounding.prior import QuestionPrior
from pipeline.grounding.verdicts import opening_verdict
from pipeline.io.files import read_json, write_json
from pipeline.reader.labels import SIDES, Label, Side
from pipeline.systems.guided.lengths import LengthPrior
from pipeline.systems.guided.params import GuidedParams
from pipeline.systems.messages import Example, Question

NO_VERDICT = "?"
READER = "fact_reader"  # These are in a model's folder.
GETS_VERDICT, GETS_YES, YES_SHARE = "gets_verdict.json", "gets_yes.json", "yes_share.json"
LENGTHS = "lengths.json"
LENGTH_STEP = 4  # Answers are batched by their least length, so there should be few of those.


class Guidance(NamedTuple):
    verdict: Side | None
    ranking: Sequence[int]  # Places of the facts, best first.
    yes_chance: float | None = None
    tokens: float = 0  # That this user would probably write.

    def applied_to(self, question: Question) -> Question:
        return replace(
            question,
            tokens=f"{self.verdict or NO_VERDICT} {question.tokens}",
            product_facts=[question.product_facts[place] for place in self.ranking],
        )

    def decoding(self, settings: DecodeSettings, params: GuidedParams) -> DecodeSettings:
        if self.verdict and self.tokens < params.verdict_alone_below:
            return settings.replace(min_tokens=1, max_tokens=1)
        least = LENGTH_STEP * round((self.tokens - params.length_slack) / LENGTH_STEP)
        least = min(max(least, settings.min_tokens), settings.max_tokens)
        return settings.replace(min_tokens=least)


@dataclass(frozen=True)
class Guide:
    """Joins what the reader made of the facts with what such questions usually get."""

    gets_verdict: QuestionPrior
    gets_yes: QuestionPrior
    yes_share: float
    lengths: LengthPrior

    @classmethod
    def fit(cls, examples: Sequence[Example]) -> "Guide":
        asked = [(each.question.text, opening_verdict(each.answer.text)) for each in examples]
        says_yes = [verdict == "yes" for _, verdict in asked if verdict]
        return cls(
            QuestionPrior.fit([text for text, _ in asked], [bool(side) for _, side in asked]),
            QuestionPrior.fit([text for text, verdict in asked if verdict], says_yes),
            (sum(says_yes) + 1) / (len(says_yes) + 2),
            LengthPrior.fit(examples),
        )

    def guidance(self, question: Question, chances: np.ndarray, params: GuidedParams) -> Guidance:
        """`chances` is the reader's [facts, labels]. With zeros, the prior alone decides."""
        (prior,), (gets_verdict,) = (
            each.chances([question.text]) for each in (self.gets_yes, self.gets_verdict)
        )
        # The prior is one voice, and each fact is another as far as it takes a side.
        yes, no = (float(chances[:, label].sum()) for label in SIDES.values())
        yes_chance = (prior + yes) / (1 + yes + no)
        verdict: Side | None = None
        if gets_verdict >= params.verdict_from:
            yes_from = self.yes_share if params.yes_from is None else params.yes_from
            verdict = "yes" if yes_chance >= yes_from else "no"
        sides = [SIDES[verdict]] if verdict else list(SIDES.values())
        use = chances[:, [Label.ANSWERS, *sides]].sum(1) + chances[:, Label.HELPS] / 2
        ranking = np.argsort(-use, kind="stable").tolist()
        return Guidance(verdict, ranking, yes_chance, self.lengths.tokens(question))

    def save(self, folder: Path) -> None:
        self.gets_verdict.save(folder / GETS_VERDICT)
        self.gets_yes.save(folder / GETS_YES)
        write_json(folder / YES_SHARE, self.yes_share)
        write_json(folder / LENGTHS, self.lengths.weights)

    @classmethod
    def load(cls, folder: Path) -> "Guide":
        priors = (QuestionPrior.load(folder / name) for name in (GETS_VERDICT, GETS_YES))
        lengths = LengthPrior(read_json(folder / LENGTHS))
        return cls(next(priors), next(priors), read_json(folder / YES_SHARE), lengths)


def without_verdict_words(example: vectors.Example, vocabulary: Vocabulary) -> vectors.Example:
    """From its bag of words, which has "yes" but not "no", as that is a stop word."""
    words = vocabulary.bow_words if example.bow_words else []
    bag = zip(example.bow_words, example.bow_counts, strict=True)
    kept = {place: count for place, count in bag if not opening_verdict(words[place])}
    return replace(example, bow_words=list(kept), bow_counts=list(kept.values()))
