"""Reading a query: what was typed, joined or split, and then its aliases and guesses."""

from collections.abc import Iterator

import numpy as np

from pipeline.search.text.aliases import Aliases
from pipeline.search.text.guesses import MISTYPED, guesses_alone, guesses_in_context
from pipeline.search.text.index import WordIndex
from pipeline.search.text.names import HYPHEN, Names
from pipeline.search.text.spellings import Kind, Lookup, Phrase, Spelling, Synonyms, Term
from pipeline.search.text.terms import (
    FREE,
    Field,
    lacked_words,
    parts_of,
    sought_terms,
    typed_words,
)
from pipeline.search.text.variants import other_fraction
from pipeline.text.stop_words import STOP_WORDS

MOST_WORDS = 40
SHORT_QUERY = 7  # Words. A longer one says enough without aliases, which take time.
MOST_JOINED, MOST_SHORTENED, LONGEST_MODEL = 3, 4, 4


class QueryReader:
    def __init__(self, index: WordIndex, names: Names, synonyms: Synonyms) -> None:
        self._index, self._names, self._synonyms = index, names, synonyms
        self._aliases = Aliases(index, names)

    def __call__(self, query: str) -> list[Term]:
        lookup = Lookup(self._index, self._names)
        words = [
            each for word in typed_words(query)[:MOST_WORDS] for each in _unglued(lookup, word)
        ]
        terms = [Term(word, [lookup.spelling([word], Kind.TYPED)]) for word in words]
        is_short, longest = len(words) <= SHORT_QUERY, max(MOST_SHORTENED, self._synonyms.longest)
        for start in range(len(terms)):
            for end in range(start + 1, len(terms) + 1)[:longest]:
                shared = list(self._of_run(lookup, tuple(words[start:end]), is_short))
                for term in terms[start:end]:
                    term.spellings += shared
        for term in terms:
            term.spellings += _of_word(lookup, term)
            if is_short:
                term.spellings += self._aliases.long_forms(lookup, term)
        for term in terms:
            if is_short or not term.typed.is_named:
                term.spellings += guesses_alone(lookup, term, is_last=term is terms[-1])
        for place, term in enumerate(terms if is_short else []):
            self._read_in_context(lookup, term, terms[:place][-1:], terms[place + 1 :][:1])
        lacked = set(lacked_words(query))
        for term, following in zip(terms, [*words[1:], None], strict=False):
            # `sugar free` denies sugar only in a shop where something does, unlike `kinect free`.
            is_sure = following != FREE or Field.LACKS in term.typed.counts
            term.is_unwanted = term.word in lacked and is_sure
        return terms

    def _of_run(self, lookup: Lookup, words: Phrase, is_short: bool) -> Iterator[Spelling]:
        """What one or more words stand for together."""
        for other in self._synonyms[words]:
            yield lookup.spelling(other, Kind.ALIAS)
        whole = "".join(words)
        if (
            1 < len(words) <= MOST_JOINED
            and whole.isalpha()
            and self._names.ids(_with_plural(whole))
        ):
            yield lookup.spelling([whole], Kind.TYPED)  # `play station`
        if is_short:
            yield from self._aliases.short_forms(lookup, words)

    def _read_in_context(
        self, lookup: Lookup, term: Term, before: list[Term], after: list[Term]
    ) -> None:
        """Keep the guesses that names have beside its neighbours. With none there, guess again."""
        names, fitting, expected = self._names, set(), []
        for neighbour, is_before in [(each, each in before) for each in before + after]:
            if neighbour.word in STOP_WORDS:
                continue
            starts, ends = neighbour.spans
            if is_before:
                places = np.append(ends, names.past_stop_word(ends))
            else:
                places = np.append(starts, names.before_stop_word(starts)) - 1
            is_beside = np.zeros(len(names.tokens), bool)
            # Words that were joined have the same span.
            is_beside[places] = is_beside[starts if is_before else ends - 1] = True
            fits = {
                each.text
                for each in term.spellings
                if is_beside[each.spans.starts if is_before else each.spans.ends - 1].any()
            }
            fitting |= fits
            if not fits:
                expected.append(places)
        if fitting:
            term.spellings = [
                each
                for each in term.spellings
                if each.kind is not Kind.GUESS or each.text in fitting
            ]
        if expected:
            term.spellings += guesses_in_context(lookup, term, np.concatenate(expected))
            term.spellings += self._aliases.initials_at(term, np.concatenate(expected))


def _unglued(lookup: Lookup, word: str) -> list[str]:
    """`farcry3` is two words, unless a name has it so. `ps4` is always one."""
    pieces = parts_of(word)
    is_glued = len(pieces) == 2 and pieces[0].isalpha() and len(pieces[0]) > LONGEST_MODEL
    return pieces if is_glued and not len(lookup.spans([word]).starts) else [word]


def _of_word(lookup: Lookup, term: Term) -> Iterator[Spelling]:
    word = term.word
    if fraction := other_fraction(word):
        yield lookup.spelling([fraction], Kind.TYPED)
    if len(pairs := sought_terms(word)) > 1 and "/" not in word:
        yield from (lookup.spelling([pair], Kind.PART) for pair in pairs)
    if word.isalpha() and len(word) in MISTYPED and word not in STOP_WORDS:
        yield from _splits(lookup.names, term)


def _splits(names: Names, term: Term) -> Iterator[Spelling]:
    """`carpet` is `Car Pet` only if listings write it so more often, or one has `Car-Pet`."""
    word = term.word
    as_one = 0 if names.ids(_with_plural(HYPHEN + word)) else term.typed.listings
    for cut in range(1, len(word)):
        first, second = word[:cut], _with_plural(word[cut:])
        if names.uses_of(first) > as_one and names.ids(second):
            spans = names.spans([[first], second])
            if len(spans.starts) > as_one:
                yield Spelling(word, Kind.TYPED, spans, {})


def _with_plural(word: str) -> set[str]:
    return {word, f"{word}s", word.removesuffix("s") or word}
