"""What kind of thing a word or a name is, by the nearest of some examples."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from pipeline.text.sentence_encoder import SentenceEncoder

# What comes in makes and models, so that an answer may depend on which one a person has.
_KINDS = """console system handheld, computer laptop system, phone, tablet, e-reader, tv monitor,
    camera, printer, router, speaker, headphones headset, watch tracker, drone, car truck,
    bike motorcycle, stroller, vacuum, blender mixer, cooker, coffeemaker, fridge, stove, grill,
    washer, drill, mower, toothbrush, shaver, guitar, pet dog"""
THINGS = list(dict.fromkeys(_KINDS.replace(",", "").split()))
ANY_THING = ("device", "machine", "model", "unit")
# What goes with those.
ACCESSORIES = """case cover sleeve bag cable charger battery adapter stand mount protector strap
    filter brush cleaner refill remote controller card game book guide membership port
    paper ink accessories""".split()  # noqa: SIM905
OTHERS = """son daughter kid baby wife husband mom friend family hand ears eyes head skin hair feet
    pain money order account subscription country house desk wall pocket life opinion
    question needs data photos music character progress coffee food clothes shop company
    internet""".split()  # noqa: SIM905
_EXAMPLES = [*THINGS, *ACCESSORIES, *OTHERS]
# Cosines. The encoder knows few makes, so only a high one says what a name is.
LIKE, PLAINLY, SYNONYMS, FAR_LESS = 0.45, 0.5, 0.56, 0.15


class Kinds:
    def __init__(self, encoder: SentenceEncoder) -> None:
        self._encoder = encoder

    def nearest(self, word: str) -> str:
        """Of equals, the last, which is no thing."""
        likeness = self._likeness([word], _EXAMPLES)[0]
        return max(zip(likeness, range(len(_EXAMPLES)), _EXAMPLES, strict=True))[-1]

    def is_thing(self, phrase: str) -> bool:
        last = phrase.split()[-1].lower()
        return last in ANY_THING or all(self.nearest(each) in THINGS for each in (phrase, last))

    def words_for(self, kind: str) -> list[str]:
        if not kind or kind.lower() in ANY_THING:
            return THINGS
        nearest, groups = self.nearest(kind), map(str.split, _KINDS.split(","))
        return [kind, *(word for group in groups if nearest in group for word in group)]

    def near(self, words: Sequence[str], kinds: Sequence[str]) -> list[str]:
        """Those of the words that are close in meaning to one of the kinds."""
        if not words:
            return []
        return list(compress(words, self._likeness(words, kinds).max(1) >= SYNONYMS))

    def is_surely(self, name: str, kinds: Sequence[str]) -> bool:
        own, best = (self._likeness([name], each).max() for each in (kinds, _EXAMPLES))
        return own >= max(LIKE, best - 1e-3)

    def may_be(self, names: Sequence[str], kinds: Sequence[str]) -> list[bool]:
        """For each, that it is not plainly of another kind."""
        if not names:
            return []
        own, best = (self._likeness(names, each).max(1) for each in (kinds, _EXAMPLES))
        return ((best < PLAINLY) | (own > best - FAR_LESS)).tolist()

    def _likeness(self, texts: Sequence[str], others: Sequence[str]) -> np.ndarray:
        return self._encoder.vectors(texts) @ self._encoder.vectors(others).T
