"""All the products' names, piece after piece in one array, in which any phrase is quickly found."""

from bisect import bisect_left
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from pipeline.search.benchmark.ragged import Ids
from pipeline.search.text.index import Values
from pipeline.search.text.terms import parts_of, typed_words
from pipeline.search.text.titles import Role, compounds_of, family_name, parsed
from pipeline.search.text.variants import ROMAN, number_forms
from pipeline.text.stop_words import STOP_WORDS

END = ""  # After each name. It sorts first, so its id is 0.
HYPHEN = "-"  # Before a compound that some name hyphenates.
STOP_WORD_WEIGHT = 0.2
LONGEST_UNIT = 2  # As `gb` is.
DOUBT = 3  # Uses of a word, before it is half believed to name a host.
Arrays = dict[str, np.ndarray]
Columns = Mapping[str, pa.Array]
Mask = NDArray[np.bool_]


class Spans(NamedTuple):
    starts: Ids
    ends: Ids  # Each is past the last piece.

    def where(self, wanted: Mask) -> "Spans":
        return Spans(self.starts[wanted], self.ends[wanted])

    @property
    def places(self) -> Ids:
        """Of every piece."""
        lengths = self.ends - self.starts
        return (self.ends - lengths.cumsum()).repeat(lengths) + np.arange(lengths.sum())


def joined(spans: Iterable[Spans]) -> Spans:
    nothing = Spans(np.zeros(0, np.int32), np.zeros(0, np.int32))
    return Spans(*map(np.concatenate, zip(nothing, *spans, strict=True)))


def name_columns(names: Sequence[Sequence[str]], labels: Iterable[str]) -> Columns:
    """From each product's names, its own before its variants', and the brands and categories."""
    titles = [title for each in names for title in each or [""]]
    counts = np.array([len(each) or 1 for each in names], int)
    split = parsed(titles)
    pieces: list[str] = []
    lengths, roles, title_lengths = [], [], []
    for parts in split:
        start = len(pieces)
        for part in parts:
            added = [piece for word in part.words.split() for piece in parts_of(word)]
            pieces += added
            lengths.append(len(added))
            roles.append(part.role)
        pieces.append(END)
        lengths.append(1)
        roles.append(Role.VARIANT)
        title_lengths.append(len(pieces) - start)
    others = {HYPHEN + each for title in titles if "-" in title for each in compounds_of(title)}
    words = sorted(
        {END, *pieces, *others, *(word for each in labels for word in typed_words(each))}
    )
    ids = {word: id for id, word in enumerate(words)}
    tokens = np.array([ids[piece] for piece in pieces], np.int32)
    starts_part = np.zeros(len(tokens), np.uint8)
    starts_part[np.cumsum(lengths, dtype=int) - np.array(lengths, int)] = 1
    families: dict[str | int, int] = {}
    own = [family_name(split[first]) for first in counts.cumsum() - counts]
    columns = {
        "tokens": tokens,
        "roles": np.array(roles, np.uint8).repeat(lengths),
        "starts_part": starts_part,
        "owners": np.arange(len(names), dtype=np.int32).repeat(counts).repeat(title_lengths),
        "by_word": np.argsort(tokens, kind="stable").astype(np.int32),
        "family": np.array([families.setdefault(name or n, n) for n, name in enumerate(own)], int),
    }
    columns |= _weights(words, columns, len(names))
    return {"words": pa.array(words)} | {name: pa.array(each) for name, each in columns.items()}


def _weights(words: list[str], columns: Arrays, products: int) -> Arrays:
    tokens, owners, is_main = columns["tokens"], columns["owners"], columns["roles"] == Role.MAIN
    uses = np.bincount(tokens, minlength=len(words))
    is_stop = np.array([word in STOP_WORDS for word in words])
    rarity = np.log1p(products / uses.clip(1)) * np.where(is_stop, STOP_WORD_WEIGHT, 1)
    rarity[0] = 0
    is_noun = np.array([word.isalpha() and len(word) > LONGEST_UNIT for word in words])
    # A Roman number has none, or `ffx` would stand for XIV too.
    initials = [0 if len(word) > 1 and word in ROMAN else ord(word[:1] or "\0") for word in words]
    weight, main_weight = (
        np.bincount(owners, rarity[tokens] * each, products) for each in (1, is_main)
    )
    return {
        "uses": uses,
        "is_stop": is_stop.astype(np.uint8),
        "initials": np.array(initials).clip(max=255).astype(np.uint8)[tokens],
        "rarity": rarity.astype(np.float32),
        "weight": weight.clip(1e-9).astype(np.float32),
        "main_weight": main_weight.clip(1e-9).astype(np.float32),
        "host": _hosts(columns, rarity * ~is_stop * is_noun, products).astype(np.float32),
    }


def _hosts(columns: Arrays, rarity: np.ndarray, products: int) -> np.ndarray:
    """From 0 to 1: how far each product is named like the things that others are for.

    `console` comes after `for` in other names, and is seldom itself for something. `stand` is the
    reverse. A name's value is that of its head noun, times the mean of all its words.
    """
    tokens, roles, owners = columns["tokens"], columns["roles"], columns["owners"]
    heads = np.flatnonzero((roles[:-1] == Role.MAIN) & columns["starts_part"][1:])
    heads = heads[np.diff(owners[heads], prepend=-1) > 0]  # Each product's first.
    is_for_something = np.bincount(owners[roles == Role.FOR], minlength=products) > 0
    as_host = np.bincount(tokens[roles == Role.FOR], minlength=len(rarity))
    as_accessory = np.bincount(tokens[heads], is_for_something[owners[heads]], len(rarity))
    values = as_host / (as_host + as_accessory + DOUBT)
    weights = rarity[tokens] * (roles == Role.MAIN)
    total, weighed = (np.bincount(owners, weights * each, products) for each in (1, values[tokens]))
    of_head = np.bincount(owners[heads], values[tokens[heads]], products)
    return of_head * weighed / total.clip(1e-9) * ~is_for_something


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
        # By product: the rarity of its words, and the first product of the same name.
        self.weight: Values = columns["weight"].to_numpy()
        self.main_weight: Values = columns["main_weight"].to_numpy()
        self.host: Values = columns["host"].to_numpy()
        self.family: Ids = columns["family"].to_numpy()

    def ids(self, words: Iterable[str]) -> list[int]:
        """Of those that are known."""
        places = ((word, bisect_left(self.words, word)) for word in words)
        return sorted(id for word, id in places if self.words[id : id + 1] == [word])

    def uses_of(self, word: str) -> int:
        return int(self.uses[self.ids([word])].sum())

    def completions(self, start: str) -> range:
        return range(bisect_left(self.words, start), bisect_left(self.words, f"{start}\uffff"))

    def spans(self, phrase: Sequence[Collection[str]]) -> Spans:
        """Where it is. Each of its pieces is given by all the forms that it may have."""
        bounds = self._word_starts
        lists = [self._by_word[bounds[id] : bounds[id + 1]] for id in self.ids(phrase[0])]
        starts = np.concatenate([self._by_word[:0], *lists])
        return self.followed_by(Spans(starts, starts + 1), phrase[1:])

    def followed_by(self, spans: Spans, phrase: Sequence[Collection[str]]) -> Spans:
        for forms in phrase:
            starts, ends = spans.where(self.has_word(spans.ends, forms))
            spans = Spans(starts, ends + 1)
        return spans

    def has_word(self, places: Ids, words: Iterable[str]) -> Mask:
        tokens, found = self.tokens[places], np.zeros(len(places), bool)
        for id in self.ids(words):
            found |= tokens == id
        return found

    def past_stop_word(self, places: Ids) -> Ids:
        return places + self._is_stop[self.tokens[places]]

    def before_stop_word(self, places: Ids) -> Ids:
        return places - self._is_stop[self.tokens[places - 1]]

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
        start, end = self._product_starts[product : product + 2]
        return [self.words[id] for id in self.tokens[start:end].tolist()]

    @cached_property
    def _product_starts(self) -> Ids:
        return self.owners.searchsorted(np.arange(len(self.weight) + 1, dtype=np.int32))
