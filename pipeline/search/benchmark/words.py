"""Text as stems, and the vocabulary that numbers them."""

import re
from array import array
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import count

import numpy as np

from pipeline.search.benchmark.ragged import NONE, Ragged
from pipeline.text.stop_words import STOP_WORDS
from pipeline.text.words import stem, words_of

_DIGITS = re.compile(r"\d+")


def words_without_numbers(text: str) -> list[str]:
    """Without numbers, as the paper's benchmarks have none."""
    return words_of(_DIGITS.sub(" ", text.replace("'", "").replace("’", "")))


@dataclass(frozen=True)
class Vocabulary:
    stems: list[str]
    spellings: list[str]  # The commonest of each stem, to show people.

    def __len__(self) -> int:
        return len(self.stems)

    @cached_property
    def _ids(self) -> dict[str, int]:
        return {name: id for id, name in enumerate(self.stems)}

    def index(self, texts: Iterable[str]) -> Ragged:
        """Each text as the ids of its known words."""
        word_ids, (rows,) = _number_words([texts])
        stem_ids = [self._ids.get(stem(word), NONE) for word in word_ids]
        return rows.renumbered(np.array(stem_ids, np.int32))

    def query(self, text: str) -> list[int]:
        """The ids of the known words, without stop words. A repeated word keeps its last place."""
        ids = [
            self._ids.get(stem(word))
            for word in words_without_numbers(text)
            if word not in STOP_WORDS
        ]
        return [id for id in dict.fromkeys(reversed(ids)) if id is not None][::-1]


def index_texts(sets: Iterable[Iterable[str]], min_count: int) -> tuple[Vocabulary, list[Ragged]]:
    """The stems that occur often enough in all the sets of texts, and each set as their ids."""
    word_ids, indexed = _number_words(sets)
    counts = np.sum([np.bincount(rows.values, minlength=len(word_ids)) for rows in indexed], axis=0)
    spellings = defaultdict(list)  # By stem, the commonest first.
    for word in sorted(word_ids, key=lambda word: (-counts[word_ids[word]], word)):
        spellings[stem(word)].append(word)
    stem_ids = np.full(len(word_ids), NONE, np.int32)
    stems: list[str] = []
    for name, words in spellings.items():
        members = [word_ids[word] for word in words]
        if counts[members].sum() >= min_count:
            stem_ids[members] = len(stems)
            stems.append(name)
    vocabulary = Vocabulary(stems, [spellings[name][0] for name in stems])
    return vocabulary, [rows.renumbered(stem_ids) for rows in indexed]


def _number_words(sets: Iterable[Iterable[str]]) -> tuple[dict[str, int], list[Ragged]]:
    """As they are spelled, so that each distinct word need be stemmed only once."""
    word_ids: dict[str, int] = defaultdict(count().__next__)  # A new word gets the next id.
    indexed = []
    for texts in sets:
        values, lengths = array("i"), array("q")
        for words in map(words_without_numbers, texts):
            values.extend(map(word_ids.__getitem__, words))  # Faster than a comprehension.
            lengths.append(len(words))
        indexed.append(Ragged(np.asarray(values), np.asarray(lengths)))
    return word_ids, indexed
