"""What kind of thing a word or a name is, by the nearest of some examples."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from pipeline.text.sentence_encoder import SentenceEncoder
from pipeline.text.stop_words import FUNCTION_WORDS, STOP_WORDS
from pipeline.text.words import words_of

# What comes in makes and models, so that an answer may depend on which one a person has.
_KINDS = """console system handheld, computer laptop system, phone cell mobile, tablet, e-reader,
    tv telly monitor, camera dslr, printer, router, speaker, headphones headset earbuds, watch
    tracker, drone, car truck suv van rv, bike motorcycle, stroller, vacuum, blender mixer, cooker,
    coffeemaker, fridge, stove, grill, washer, drill, mower, toothbrush, shaver, guitar,
    controller, gpu, pet dog"""
THINGS = list(dict.fromkeys(_KINDS.replace(",", "").split()))
ANY_THING = ("device", "machine", "model", "unit")
# What goes with those.
ACCESSORIES = """case cover sleeve bag cable charger battery adapter stand mount protector strap
    filter brush cleaner refill remote card game book guide membership port
    paper ink accessories""".split()  # noqa: SIM905
OTHERS = """son daughter kid baby wife husband mom friend family hand ears eyes head skin hair feet
    pain money order account subscription country house desk wall pocket life opinion
    question needs data photos music character progress coffee food clothes shop company
    internet year-old old new birthday trip job work time review copy purchase saves way""".split()  # noqa: SIM905
_NOT_THINGS = [*ACCESSORIES, *OTHERS]
_EXAMPLES = [*THINGS, *_NOT_THINGS]
# Cosines. The encoder knows few makes, so only a high one says what a name is.
SOMEWHAT, LIKE, PLAINLY, SYNONYMS, FAR_LESS = 0.4, 0.45, 0.6, 0.56, 0.15


def kind_in(first: str, second: str | None, encoder: SentenceEncoder) -> str | None:
    """Of the two words after "my": "coffee maker", but not "coffee" as in "my coffee hot"."""
    if second and second.lower() not in STOP_WORDS | FUNCTION_WORDS:
        phrase = f"{first} {second}"
        whole, part, head = _likeness(encoder, [phrase, first, second], THINGS).max(1)
        if second.lower() in ANY_THING or head >= 0.9 or whole > max(PLAINLY, part):
            return phrase
    thing, other = (_likeness(encoder, [first], each).max() for each in (THINGS, _NOT_THINGS))
    return first if first.lower() in ANY_THING or thing > other else None


class Kind:
    """Such as "console". Of "mine" or "my device", any thing is."""

    def __init__(self, word: str, encoder: SentenceEncoder) -> None:
        self.word, self._encoder = word, encoder
        likeness = _likeness(encoder, [word], _EXAMPLES)[0]
        nearest, groups = _EXAMPLES[likeness.argmax()], map(str.split, _KINDS.split(","))
        self.is_known = bool(word) and word.lower() not in ANY_THING and likeness.max() >= PLAINLY
        synonyms = [each for group in groups if nearest in group for each in group]
        self._words = [word, *synonyms] if self.is_known else THINGS

    def near(self, words: Sequence[str]) -> list[str]:
        """Those of the words that are close to it in meaning."""
        return list(compress(words, self._nearness(words)[0] >= SYNONYMS))

    def is_worded_as(self, name: str) -> bool:
        """As "VR" is, in "my VR headset"."""
        return name in self.word and self.word.split()[-1].lower() in THINGS

    def is_said_in(self, text: str) -> bool:
        """Whether the text has a word for it, and not just the name of one."""
        return not set(words_of(text)).isdisjoint(words_of(" ".join([self.word, *self._words])))

    def rules_out(self, noun: str) -> bool:
        """Whether it is plainly the word for an accessory, or for a thing of another kind."""
        best = _likeness(self._encoder, [noun], [*THINGS, *ACCESSORIES]).max()
        return best >= PLAINLY and self._nearness([noun])[0][0] < best - FAR_LESS

    def surely_has(self, name: str) -> bool:
        (own,), (best,) = self._nearness([name])
        return own >= max(LIKE, best - 1e-3)

    def may_have(self, names: Sequence[str], strictly: bool = False) -> list[bool]:
        """For each, that it is not plainly of another kind, or no thing at all."""
        if not names:
            return []
        own, thing, other = (
            _likeness(self._encoder, names, each).max(1)
            for each in (self._words, THINGS, _NOT_THINGS)
        )
        least, lead = (SOMEWHAT, 1e-3) if strictly else (LIKE, FAR_LESS)
        is_another = (thing >= least) & (own < thing - lead)
        return (~is_another & ((other < SYNONYMS) | (own > other - FAR_LESS))).tolist()

    def _nearness(self, texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """Of each text: to this kind, and to the nearest of all."""
        if not texts:
            return np.zeros(0), np.zeros(0)
        own, best = (_likeness(self._encoder, texts, each) for each in (self._words, _EXAMPLES))
        return own.max(1), best.max(1)


def _likeness(encoder: SentenceEncoder, texts: Sequence[str], others: Sequence[str]) -> np.ndarray:
    return encoder.vectors(texts) @ encoder.vectors(others).T
