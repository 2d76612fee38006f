"""Whether two questions ask the same. benchmarks/paraphrases.py fits the weights, and tests them.

Near vectors are not enough, as "PS3" and "PS4" are nearer than most paraphrases. So the reader is
asked whether a yes to either question is a yes to the other, and the words that only one of them
has are weighed.
"""

from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from pipeline.facts import Fact
from pipeline.grounding.words import quantities_of, spelt_out_words, stem_of
from pipeline.io.files import read_json
from pipeline.reader.labels import Label
from pipeline.text.stop_words import FUNCTION_WORDS
from pipeline.text.words import one_edit_from

if TYPE_CHECKING:
    from pipeline.reader.reading import FactReader
    from pipeline.text.sentence_encoder import SentenceEncoder

WEIGHTS = Path(__file__).with_name("paraphrases.json")
SAME, SAME_OR_OPPOSITE = "same", "same_or_opposite"
# A wrong answer in the shop's name costs more than a needless decline does.
THRESHOLDS = {SAME: 0.85, SAME_OR_OPPOSITE: 0.65}
MOST_READ, LEAST_LIKENESS = 4, 0.35
MOST_WORDS, RESPELT_LENGTHS, SHORTEST_HALF = 40, range(5, 25), 4
PREPOSITIONS = frozenset(["to", "from", "for", "of", "on", "in", "with", "without", "under", "by"])


class Paraphrases:
    def __init__(
        self, encoder: Callable[[], "SentenceEncoder"], reader: Callable[[], "FactReader"]
    ) -> None:
        self._encoder, self._reader = encoder, reader

    def best(self, asked: str, known: Sequence[str], tests: Sequence[str] = ()) -> int | None:
        """The place of the one that it rewords. Each has its own test, which is `SAME` if none."""
        if not known:
            return None
        vectors = self._encoder().vectors([asked, *known])
        likeness, passed = vectors[1:] @ vectors[0], {}
        for at in np.argsort(-likeness, kind="stable")[:MOST_READ].tolist():
            if likeness[at] >= LEAST_LIKENESS:
                test = tests[at] if tests else SAME
                if (chance := _chance(self.signs(asked, known[at]), test)) >= THRESHOLDS[test]:
                    passed[at] = chance
        return max(passed, key=passed.__getitem__, default=None)

    def signs(self, asked: str, known: str) -> dict[str, float]:
        vectors = self._encoder().vectors
        whole = vectors([asked, known])
        signs = {"constant": 1.0, "likeness": whole[0] @ whole[1]}
        own_meanings = []
        for name, one, other, difference in [
            ("asked", asked, known, whole[0] - whole[1]),
            ("known", known, asked, whole[1] - whole[0]),
        ]:
            (chances,) = self._reader().read(one, [Fact("Yes.", question=other)])
            signs[f"{name}_yes"] = _log_odds(chances[Label.YES] + chances[Label.ANSWERS])
            signs[f"{name}_no"] = _log_odds(chances[Label.NO])
            own = self._own_words(one, other)
            signs[f"{name}_has_own_words"] = bool(own)
            signs[f"{name}_own_word_matters"] = max(vectors(own) @ difference) if own else 0
            own_meanings += [vectors(own).sum(0)] if own else []
        signs["own_words_differ"] = _distance(*own_meanings) if len(own_meanings) == 2 else 0
        signs["same_words"] = has_same_words = not own_meanings
        pair = asked, known
        numbers = ({number for number, _ in quantities_of(text)} for text in pair)
        signs["other_number"] = _each_has_own(*numbers)
        prepositions = (PREPOSITIONS.intersection(spelt_out_words(text)) for text in pair)
        signs["other_preposition"] = has_same_words and _each_has_own(*prepositions)
        first, second = (list(map(stem_of, _content_words(text))) for text in pair)
        shared = [each for each in first if each in second]
        signs["other_order"] = shared != [each for each in second if each in first]
        return {name: float(value) for name, value in signs.items()}

    def _own_words(self, text: str, other: str) -> list[str]:
        """Those that the other lacks in any form, even split in two or misspelt."""
        theirs, dictionary = _content_words(other), self._encoder().words
        stems, joined = set(map(stem_of, theirs)), "".join(spelt_out_words(other))

        def is_shared(word: str) -> bool:
            if stem_of(word) in stems or (len(word) >= SHORTEST_HALF and word in joined):
                return True
            if not word.isalpha() or len(word) not in RESPELT_LENGTHS:
                return False
            near = set(theirs).intersection(one_edit_from(word))
            return any(word not in dictionary or each not in dictionary for each in near)

        return [word for word in _content_words(text) if not is_shared(word)]


def _chance(signs: dict[str, float], test: str) -> float:
    log_odds = sum(weight * signs[name] for name, weight in _weights()[test].items())
    return float(1 / (1 + np.exp(-log_odds)))


@cache
def _weights() -> dict[str, dict[str, float]]:
    return read_json(WEIGHTS)


def _content_words(text: str) -> list[str]:
    return [word for word in spelt_out_words(text) if word not in FUNCTION_WORDS][:MOST_WORDS]


def _each_has_own(first: frozenset[str] | set[str], second: frozenset[str] | set[str]) -> bool:
    return bool(first - second and second - first)


def _distance(first: np.ndarray, second: np.ndarray) -> float:
    return float(1 - first @ second / np.linalg.norm(first) / np.linalg.norm(second))


def _log_odds(chance: float) -> float:
    chance = min(max(chance, 0.001), 0.999)
    return float(np.log(chance / (1 - chance)))
