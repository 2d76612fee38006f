"""The short names that a shop's customers use, such as `ps4`, learnt from where they use them.

A word stands for a phrase if it is made of that phrase's letters, and is used about products
with the phrase in their names far more than chance would have it.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np

from pipeline.search.benchmark.ragged import Ids
from pipeline.search.runs import best_items
from pipeline.search.text.index import Counts, WordIndex, merged
from pipeline.search.text.names import END, Names, Spans, joined
from pipeline.search.text.spellings import Kind, Lookup, Phrase, Spelling, Term
from pipeline.search.text.terms import POSTS, Field, parts_of
from pipeline.search.text.variants import ROMAN, number_forms
from pipeline.text.stop_words import STOP_WORDS

USED_IN = (Field.TITLE, *POSTS)
NAMES_READ, PHRASES_TESTED, MOST_MEANINGS, MOST_REMEMBERED = 40, 5, 3, 10_000
LEAST_PRODUCTS, LEAST_LIFT, LEAST_EVIDENCE = 2, 2, 5  # The last is a log-likelihood ratio.
LEAST_SHARE = 0.02  # Of the products that the word is used about.
SHORT, SHORT_IN_NAMES, INITIALS, WORTH_SHORTENING = range(2, 13), range(2, 5), range(2, 8), 8
# A word that more products use is initials only if its use, or the next word, bears that out.
RARELY_USED, RARE_SHARE = 5, 0.003


class Aliases:
    def __init__(self, index: WordIndex, names: Names) -> None:
        self._names, self._rarely_used = names, max(RARELY_USED, RARE_SHARE * index.size)
        self._lengths = sum((index.lengths[field] for field in USED_IN), index.nothing()).clip(1)
        self._total = float(self._lengths.sum())
        self._learnt: dict[str, list[Phrase]] = {}

    def long_forms(self, lookup: Lookup, term: Term) -> list[Spelling]:
        """`playstation 4`, for `ps4`. With none to learn, the phrases that have its initials."""
        word, typed = term.word, term.typed
        lengths = SHORT_IN_NAMES if typed.is_named else SHORT
        if not _may_be_short(word) or len(word) not in lengths:
            return []
        meanings = list(self._meanings(lookup, word))
        for letters, number in _numbered(word):  # `bf` may be known, where `bf2` is not.
            if number.isdecimal() or not typed.is_named:
                meanings += [(*each, number) for each in self._meanings(lookup, letters)]
        if typed.is_named:  # `play` is a word of its own, and not short for `playstation`.
            meanings = [each for each in meanings if not each[0].startswith(word)]
        spellings = (
            Spelling(" ".join(each), Kind.ALIAS, self._spans(each), {})
            for each in dict.fromkeys(meanings)
        )
        learnt = [each for each in spellings if each.is_named]
        if learnt or typed.products >= self._rarely_used:
            return learnt
        spans, names = self._initials(word), self._names
        if sum(map(str.isalpha, word)) < 3:  # So few fit too much, and must begin a part.
            starts = spans.starts
            begins = names.starts_part[starts] | names.starts_part[names.before_stop_word(starts)]
            spans = spans.where(begins)
        return _as_initials(word, spans)

    def initials_at(self, term: Term, places: Ids) -> list[Spelling]:
        """Those of its phrases that start or end at one of these."""
        if not _may_be_short(term.word) or (term.typed.is_named and len(term.word) > 3):
            return []
        spans = self._initials(term.word)
        is_there = np.isin(spans.starts, places) | np.isin(spans.ends - 1, places)
        return _as_initials(term.word, spans.where(is_there))

    def short_forms(self, lookup: Lookup, words: Phrase) -> Iterator[Spelling]:
        """Those that names use: `ps4`, for `playstation 4`."""
        number = words[-1] if len(words) > 1 and words[-1].isdecimal() else ""
        phrase = words[:-1] if number else words
        if not all(map(str.isalpha, phrase)):
            return
        if len(phrase) > 1:
            forms = {"".join(word[0] for word in phrase)}
        else:
            forms = {
                words[0][0] + each for each in words[0][1:] if len(words[0]) >= WORTH_SHORTENING
            }
        used = [form for form in sorted(forms - STOP_WORDS) if self._names.uses_of(form) > 1]
        for form in sorted(used, key=self._names.uses_of)[-2:]:
            if phrase in self._meanings(lookup, form):
                yield lookup.spelling([form + number], Kind.ALIAS)

    def _initials(self, word: str) -> Spans:
        if len(word) not in INITIALS:
            return joined([])
        ways = [letters_of(word), *((*letters, number) for letters, number in _numbered(word))]
        return joined(map(self._names.with_initials, dict.fromkeys(ways)))

    def _spans(self, phrase: Phrase) -> Spans:
        return self._names.spans(list(map(number_forms, phrase)))

    def _meanings(self, lookup: Lookup, word: str) -> list[Phrase]:
        if len(self._learnt) > MOST_REMEMBERED:
            self._learnt.clear()
        if word not in self._learnt:
            self._learnt[word] = self._learn(word, lookup.counts([word]))
        return self._learnt[word]

    def _learn(self, word: str, counts: Counts) -> list[Phrase]:
        """The best attested first."""
        titled = self._names.having(self._names.spans([[each] for each in parts_of(word)]).starts)
        uses = [counts[field] for field in POSTS if field in counts]
        users, times = merged([titled, *uses], np.add)
        if not len(users):
            return []
        keenest = users[best_items(times / np.sqrt(self._lengths[users]), users[:0], NAMES_READ)]
        letters = letters_of(word)
        votes = Counter(
            phrase
            for product in keenest.tolist()
            for phrase in dict.fromkeys(_abbreviated(letters, self._names.pieces_of(product)))
            if phrase != tuple(parts_of(word))
        )
        evidence = {
            phrase: self._evidence(phrase, users) for phrase, _ in votes.most_common(PHRASES_TESTED)
        }
        best = sorted(evidence, key=lambda phrase: -evidence[phrase])[:MOST_MEANINGS]
        least = max(LEAST_EVIDENCE, max(evidence.values(), default=0) / 10)
        return [phrase for phrase in best if evidence[phrase] >= least]

    def _evidence(self, phrase: Phrase, users: Ids) -> float:
        """The more that is written about a product, the likelier is any word."""
        named = self._names.having(self._spans(phrase).starts).products
        seen = np.isin(named, users, kind="table").sum()
        expected = -np.expm1(-len(users) / self._total * self._lengths[named]).sum()
        if seen < max(LEAST_PRODUCTS, LEAST_LIFT * expected, LEAST_SHARE * len(users)):
            return 0
        return float(seen * np.log(seen / expected) - seen + expected)


def _may_be_short(word: str) -> bool:
    is_number = len(number_forms(word)) > 1
    return word.isascii() and word[0].isalpha() and word not in STOP_WORDS and not is_number


def _numbered(word: str) -> list[tuple[str, str]]:
    """As two letters or more and a number, such as `gta` and `v`."""
    halves = ((word[:cut], word[cut:]) for cut in range(2, len(word)))
    return [
        (one, two) for one, two in halves if one.isalpha() and (two.isdecimal() or two in ROMAN)
    ]


def _as_initials(word: str, spans: Spans) -> list[Spelling]:
    return [Spelling(word, Kind.INITIALS, spans, {})] if len(spans.starts) else []


def letters_of(word: str) -> Phrase:
    """A number stays whole."""
    return tuple(
        each for piece in parts_of(word) for each in (piece if piece.isalpha() else [piece])
    )


def _abbreviated(letters: Phrase, pieces: Sequence[str]) -> Iterator[Phrase]:
    for start, piece in enumerate(pieces):
        if piece[:1] == letters[0][0] and (end := _end_of(letters, pieces, start)):
            yield tuple(pieces[start:end])


def _end_of(letters: Phrase, pieces: Sequence[str], place: int) -> int | None:
    """Each piece from here on gives its first letter, and perhaps more. A stop word need not."""
    for taken in _lengths_given(letters, pieces[place]):
        if taken == len(letters):
            return place + 1
        following = [place + 1, place + 2] if pieces[place + 1] in STOP_WORDS else [place + 1]
        for each in following:
            if end := _end_of(letters[taken:], pieces, each):
                return end
    return None


@lru_cache(100_000)
def _lengths_given(letters: Phrase, piece: str) -> Sequence[int]:
    """How many of the first letters this piece could give."""
    if not letters[0].isalpha():
        return [1] if piece in number_forms(letters[0]) else []
    if piece == END or piece[0] != letters[0]:
        return []
    rest, taken = iter(piece[1:]), 1
    while taken < len(letters) and letters[taken] in rest:
        taken += 1
    return range(1, taken + 1)
