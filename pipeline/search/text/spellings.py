"""A query's words, each with all that it may stand for in this shop."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import reduce

from pipeline.search.text.index import Counts, Entry, WordIndex, in_both
from pipeline.search.text.names import Names, Spans, joined
from pipeline.search.text.terms import (
    NAMES,
    POSTS,
    parts_of,
    sought_terms,
    term_stem,
    typed_words,
)
from pipeline.search.text.variants import number_forms
from pipeline.text.stop_words import STOP_WORDS

Phrase = tuple[str, ...]


class Kind(Enum):
    TYPED = auto()  # In any inflection, and with any spaces.
    ALIAS = auto()  # The shop or its customers use it for what was typed.
    INITIALS = auto()
    GUESS = auto()  # At what was mistyped, or unfinished.
    PART = auto()  # Of a model number.


WEIGHTS = {Kind.TYPED: 1.0, Kind.ALIAS: 1.0, Kind.INITIALS: 0.8, Kind.GUESS: 0.8, Kind.PART: 0.4}


@dataclass(frozen=True)
class Spelling:
    text: str
    kind: Kind
    spans: Spans  # In the names.
    counts: Counts  # In the other fields.

    @property
    def is_named(self) -> bool:
        return bool(len(self.spans.starts) or self.counts.keys() & NAMES)

    @property
    def listings(self) -> int:
        listed = (hits for field, hits in self.counts.items() if field not in POSTS)
        return max([len(self.spans.starts), *(len(hits.products) for hits in listed)])

    @property
    def products(self) -> int:
        """In the field that has it most."""
        return max([len(self.spans.starts), *(len(hits.products) for hits in self.counts.values())])


@dataclass(eq=False)
class Term:
    word: str
    spellings: list[Spelling]  # The first is as it was typed.
    is_unwanted: bool = False  # As in `without nuts`.

    @property
    def typed(self) -> Spelling:
        return self.spellings[0]

    @property
    def spans(self) -> Spans:
        if len(self.spellings) == 1:
            return self.typed.spans
        return joined(each.spans for each in self.spellings if each.kind is not Kind.PART)


class Lookup:
    """For one query, as it keeps all that it reads."""

    def __init__(self, index: WordIndex, names: Names) -> None:
        self._index, self.names = index, names
        self._entries: dict[str, Entry] = {}

    def entry(self, term: str) -> Entry:
        if term not in self._entries:
            self._entries[term] = self._index[term]
        return self._entries[term]

    def counts(self, words: Sequence[str]) -> Counts:
        """The words need not be together."""
        sought = [term for word in words for term in sought_terms(word)]
        sought = [term for term in sought if term not in STOP_WORDS] or sought
        return reduce(in_both, (self.entry(term).counts for term in sought))

    def spans(self, words: Sequence[str]) -> Spans:
        return self.names.spans(
            [
                number_forms(piece) | (self.entry(piece).forms if piece == word else set())
                for word in words
                for piece in parts_of(word)
            ]
        )

    def spelling(self, words: Sequence[str], kind: Kind) -> Spelling:
        return Spelling(" ".join(words), kind, self.spans(words), self.counts(words))


class Synonyms:
    """The shop's own. Each pair holds both ways, and in any inflection."""

    def __init__(self, pairs: Iterable[tuple[str, str]] = ()) -> None:
        self._others: dict[Phrase, list[Phrase]] = {}
        for pair in pairs:
            one, other = (tuple(typed_words(each)) for each in pair)
            self._others.setdefault(tuple(map(term_stem, one)), []).append(other)
            self._others.setdefault(tuple(map(term_stem, other)), []).append(one)
        self.longest = max(map(len, self._others), default=0)

    def __getitem__(self, words: Phrase) -> list[Phrase]:
        return self._others.get(tuple(map(term_stem, words)), [])
