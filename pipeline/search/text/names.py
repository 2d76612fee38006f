"""All the products' names, piece after piece in one array, in which any phrase is quickly found.

A name is a title or, without one, the start of the description. A piece is a run of letters or of
digits, and a place is where one stands in the array.
"""

from bisect import bisect_left
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from pipeline.search.benchmark.ragged import Ids
from pipeline.search.text.index import Hits, Values, merged
from pipeline.search.text.variants import number_forms

END = ""  # After each name. It sorts first, so its id is 0.
HYPHEN = "-"  # Before a compound that some name hyphenates.
STOP_WORD_WEIGHT = 0.2
Columns = Mapping[str, pa.Array]
Mask = NDArray[np.bool_]


class Spans(NamedTuple):
    starts: Ids
    ends: Ids  # Each is past the last piece.

    def where(self, wanted: Mask) -> "Spans":
        return Spans(self.starts[wanted], self.ends[wanted])


def joined(spans: Iterable[Spans]) -> Spans:
    nothing = Spans(np.zeros(0, np.intp), np.zeros(0, np.intp))
    return Spans(*map(np.concatenate, zip(nothing, *spans, strict=True)))


class Names:
    def __init__(self, columns: Columns) -> None:
        self.words: list[str] = columns["words"].to_numpy(zero_copy_only=False).tolist()
        # By word.
        self.uses: Ids = columns["uses"].to_numpy()
        self.rarity: Values = columns["rarity"].to_numpy()
        self._is_stop: Mask = columns["is_stop"].to_numpy().view(bool)
        self._word_starts = np.concatenate([[0], self.uses.cumsum()])
        # By place.
        self.tokens: Ids = columns["tokens"].to_numpy()
        self.roles: Ids = columns["roles"].to_numpy()
        self.starts_part: Mask = columns["starts_part"].to_numpy().view(bool)
        self.owners: Ids = columns["owners"].to_numpy()
        self._initials: Ids = columns["initials"].to_numpy()
        self._by_word: Ids = columns["by_word"].to_numpy()
        # By product: its words' rarity, how far it is a host, and the first of its name and brand.
        self.weight: Values = columns["weight"].to_numpy()
        self.main_weight: Values = columns["main_weight"].to_numpy()
        self.host: Values = columns["host"].to_numpy()
        self.family: Ids = columns["family"].to_numpy()

    def ids(self, words: Iterable[str]) -> list[int]:
        """Of those that are known."""
        places = ((word, bisect_left(self.words, word)) for word in words)
        return sorted(id for word, id in places if self.words[id : id + 1] == [word])

    def uses_of(self, word: str) -> int:
        return sum(int(self.uses[id]) for id in self.ids([word]))

    def completions(self, start: str) -> range:
        return range(bisect_left(self.words, start), bisect_left(self.words, f"{start}\uffff"))

    def spans(self, phrase: Sequence[Collection[str]]) -> Spans:
        """Where it is. Each of its pieces is given by all the forms that it may have."""
        bounds = self._word_starts
        lists = [self._by_word[bounds[id] : bounds[id + 1]] for id in self.ids(phrase[0])]
        starts = np.concatenate([self._by_word[:0], *lists], dtype=np.intp)
        return self.followed_by(Spans(starts, starts + 1), phrase[1:])

    def followed_by(self, spans: Spans, phrase: Sequence[Collection[str]]) -> Spans:
        for forms in phrase:
            starts, ends = spans.where(self.has_word(spans.ends, forms))
            spans = Spans(starts, ends + 1)
        return spans

    def having(self, places: Ids, values: Values | None = None) -> Hits:
        """The products that these places are in, each with its highest value, or with 1."""
        values = np.ones(len(places), np.float32) if values is None else values
        return merged([Hits(self.owners.take(places), values)], np.maximum)

    def has_word(self, places: Ids, words: Iterable[str]) -> Mask:
        tokens, found = self.tokens.take(places), np.zeros(len(places), bool)
        for id in self.ids(words):
            found |= tokens == id
        return found

    def past_stop_word(self, places: Ids) -> Ids:
        return places + self._is_stop.take(self.tokens.take(places))

    def before_stop_word(self, places: Ids) -> Ids:
        return places - self._is_stop.take(self.tokens.take(places - 1))

    def with_initials(self, pieces: Sequence[str]) -> Spans:
        """Each piece is a letter, or a number to be there whole. Stop words may be skipped."""
        starts = np.flatnonzero(self._initials == ord(pieces[0]))
        spans = Spans(starts, starts + 1)
        for piece in pieces[1:]:
            is_there = self._stands_for(piece, spans.ends)
            places = np.where(is_there, spans.ends, self.past_stop_word(spans.ends))
            spans = Spans(spans.starts, places + 1).where(self._stands_for(piece, places))
        return spans

    def _stands_for(self, piece: str, places: Ids) -> Mask:
        if len(piece) == 1 and piece.isalpha():
            return self._initials[places] == ord(piece)
        return self.has_word(places, number_forms(piece))

    def pieces_of(self, product: int) -> list[str]:
        start, end = self.owners.searchsorted(np.array([product, product + 1], self.owners.dtype))
        return [self.words[id] for id in self.tokens[start:end].tolist()]
