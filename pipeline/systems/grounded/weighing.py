"""From what the reader made of each fact to a verdict, a count of people and a confidence."""

import math
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from pipeline.corpus.structure.corrections import correction_in
from pipeline.facts import SHOPS_OWN, Fact, Source
from pipeline.reader.labels import SETTLING, SIDES, Label, Side

ROUND = 16  # Facts are read so many at a time, for as long as the later ones take sides.
LIKELY = 0.65  # The chance from which a fact counts for a side.
FIRM = 0.8  # A verdict needs a fact that is this sure on each side that it names,
FAINT = 0.04  # and has no more than this chance of saying something else or nothing,
ENOUGH_VOICES = 5  # or else so many voices.
PLACE_WEIGHT = 0.5  # How far a late place in retrieval counts against a fact.
CLEAR_MAJORITY = 2 / 3  # With a smaller share of the voices on one side, the verdict is mixed.
OPPOSITE: dict[Side, Side] = {"yes": "no", "no": "yes"}
THE_SHOP = "the shop"  # One voice, and no person.


class Finding(NamedTuple):
    place: int  # Among the question's facts.
    fact: Fact
    posts: Sequence[Fact]  # Each that has the fact's very words, its own first.
    chances: np.ndarray  # Of each label.
    arrival: int = 0  # Of its post, among the product's.

    @property
    def settles(self) -> float:
        return float(self.chances[SETTLING].sum())

    @property
    def side(self) -> Side | None:
        return next((side for side, label in SIDES.items() if self.chances[label] >= LIKELY), None)

    @property
    def strength(self) -> float:
        """The chance that it does what it would be cited for."""
        return float(self.chances[SIDES[self.side]]) if self.side else self.settles

    @property
    def is_firm(self) -> bool:
        return self.strength >= FIRM and self.strength + self.chances[Label.HELPS] >= 1 - FAINT

    def lateness(self, post: Fact) -> tuple[str, int, bool]:
        """An edited review may keep its date. Within one, the author's correction is the latest."""
        correction = correction_in(post.text)
        is_correction = self.fact.text in post.text[correction.start : correction.stop]
        return post.date or "", self.arrival * (post.source == Source.REVIEW), is_correction

    def merit(self, chance: float) -> float:
        return _log_odds(chance) - PLACE_WEIGHT * math.log1p(self.place)


@dataclass(frozen=True)
class Conclusion:
    findings: list[Finding]  # All that were read, best first.
    candidates: list[Finding]  # Those that could be cited first, best first.
    dissent: Finding | None = None  # The best on the other side.
    verdict: str | None = None
    tally: dict[str, int] | None = None
    shops_word: Finding | None = None  # A plain statement of the shop's, which is quoted first.

    def signs(self, question: str) -> dict[str, float]:
        """What its confidence is made of."""
        best, chances = self.candidates[0], np.array([each.chances for each in self.findings])
        # The dissent of a mixed verdict is no doubt about it, but a part of it.
        opposite = SIDES[OPPOSITE[best.side]] if best.side and self.verdict != "mixed" else None
        sided = chances[:, list(SIDES.values())].sum()
        strength, thinness = best.strength, 0.0
        if self.verdict == "mixed" and self.dissent and self.tally:
            strength = min(strength, self.dissent.strength)
            thinness = 1 / max(1, min(self.tally.values()))  # A lone dissenter may be misread.
        earliest = min(each.place for each in self.candidates) if self.verdict else best.place
        return {
            "constant": 1,
            "best": _log_odds(strength),
            "relevant": _log_odds(1 - best.chances[Label.NONE]),
            "place": math.log1p(earliest),
            "against": float(chances[:, opposite].sum() / sided) if opposite else 0,
            "thin_split": thinness,
            "only_helping": float(chances[:, Label.HELPS].mean()),
            "question_length": math.log1p(len(question.split())),
        }

    def confidence(self, question: str, calibration: Mapping[str, float]) -> float:
        signs, weights = self.signs(question), calibration or {"best": 1}
        return round(float(expit(sum(weights[name] * signs[name] for name in weights))), 4)


def conclude(findings: Sequence[Finding]) -> Conclusion:
    """Where the sides are in doubt, the best fact is quoted with no verdict."""
    ranked = sorted(findings, key=lambda each: -each.merit(each.settles))
    voices = _voices(ranked)
    answering = sum(each.chances[Label.ANSWERS] >= LIKELY for each in ranked)
    if not voices or (answering >= len(voices) and not ranked[0].side):
        return Conclusion(ranked, ranked, shops_word=_shops_word(ranked))
    sided = sorted(voices.values(), key=lambda each: -each.merit(each.strength))
    # A tie goes to the best fact's side.
    ((leading, most),) = Counter(each.side for each in sided).most_common(1)
    agreeing = [each for each in sided if each.side == leading]
    opposing = [each for each in sided if each.side != leading]
    shops = _shops_word(sided)
    # However many customers contradict the shop, both are shown.
    is_clear = most >= CLEAR_MAJORITY * len(sided) and not (shops and shops.side != leading)
    if not (_is_firm(agreeing) and (is_clear or _is_firm(opposing))):
        return Conclusion(ranked, agreeing, shops_word=shops)
    people = Counter(each.side for voice, each in voices.items() if voice != THE_SHOP)
    tally: dict[str, int] = {side: people[side] for side in SIDES}
    verdict = leading if is_clear else "mixed"
    return Conclusion(ranked, agreeing, next(iter(opposing), None), verdict, tally, shops)


def author_of(post: Fact) -> Hashable:
    """A post with no known author counts as a person of its own."""
    return post.user_id or post.post_key


def _shops_word(findings: list[Finding]) -> Finding | None:
    """A title is a label, and no statement."""
    own = (each for each in findings if each.fact.source in SHOPS_OWN and each.is_firm)
    return next((each for each in own if each.fact.source != Source.TITLE), None)


def _is_firm(side: list[Finding]) -> bool:
    return len(side) >= ENOUGH_VOICES or any(each.is_firm for each in side)


def _voices(findings: Sequence[Finding]) -> dict[Hashable, Finding]:
    """One for each author: their last word, and the surest fact in it."""
    said = [(post, each) for each in findings if each.side for post in each.posts]
    said.sort(key=lambda pair: (pair[1].lateness(pair[0]), pair[1].strength))
    return {
        THE_SHOP if post.source in SHOPS_OWN else author_of(post): finding for post, finding in said
    }


def _log_odds(chance: float) -> float:
    return float(logit(np.clip(chance, 1e-4, 1 - 1e-4)))
