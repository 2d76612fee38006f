"""How well each product's text matches a query, and which words matched where."""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pipeline.search.benchmark.ragged import Ids
from pipeline.search.text.index import Hits, Values, WordIndex, add_hits, merged
from pipeline.search.text.terms import (
    HEAD,
    NAMES,
    PROSE,
    START,
    Field,
    head_of,
    joined_pairs,
    parts_of,
    sought_terms,
    term_stem,
    typed_words,
)
from pipeline.text.stop_words import STOP_WORDS
from pipeline.text.words import is_unspaced

K, B = 1.2, 0.75  # BM25's usual values.
STOP_WORD_WEIGHT = 0.2
GUESS_WEIGHT = 0.8  # Of a corrected word, beside one that is there as typed.
# Each is a share of the query's words, where rare ones count most.
COVERAGES = ("anywhere", "spelling", *NAMES, *PROSE)
Mask = NDArray[np.bool_]


class Spelling(NamedTuple):
    """A term as it was typed, or a guess at what was meant."""

    text: str
    weight: float
    counts: dict[Field, Hits]


class Term(NamedTuple):
    word: str  # The query's word that it is part of, or all of.
    share: float  # Of that word.
    spellings: list[Spelling]


@dataclass(frozen=True)
class Match:
    terms: list[Term]
    signals: dict[str, Values]  # Each from 0 to 1.
    found: Mask  # The products that have any word of substance.

    def words_in(self, field: Field, product: int) -> list[str]:
        """A word is given whole if all its terms are there as typed, and else in its parts."""
        shown = []
        for word in dict.fromkeys(term.word for term in self.terms):
            there = [
                spelling.text
                for term in self.terms
                for spelling in term.spellings
                if term.word == word
                and field in spelling.counts
                and spelling.counts[field].has(product)
            ]
            shown += [word] if set(sought_terms(word)) <= set(there) else there
        return list(dict.fromkeys(shown))

    @property
    def guesses(self) -> dict[str, list[str]]:
        guessed = (term for term in self.terms if len(term.spellings) > 1)
        return {term.word: [each.text for each in term.spellings[1:]] for term in guessed}

    @property
    def unknown(self) -> list[str]:
        known = {term.word for term in self.terms if any(each.counts for each in term.spellings)}
        words = dict.fromkeys(term.word for term in self.terms)
        return [word for word in words if word not in known and word not in STOP_WORDS]


class Matcher:
    def __init__(self, index: WordIndex) -> None:
        self._index, self._title_lengths = index, index.lengths[Field.TITLE].clip(1)
        self._damping: dict[Field, Values] = {}
        for field in PROSE:
            lengths = index.lengths[field]
            typical = lengths.sum() / max(1, np.count_nonzero(lengths))
            damping = K * (1 - B + B * lengths / max(1, typical))
            self._damping[field] = damping.astype(np.float32)

    def __call__(self, query: str) -> Match:
        words, nothing = typed_words(query), self._index.nothing
        terms = self._terms(words)
        signals, in_title = {name: nothing() for name in COVERAGES}, nothing()
        having: list[tuple[str, Ids]] = []
        total = 0.0
        for term in terms:
            if not (strengths := self._strengths(term)):
                continue
            anywhere = merged(list(strengths.values()), np.maximum)
            having.append((term.word, anywhere.products))
            weight = term.share * self._idf(len(anywhere.products))
            if term.word in STOP_WORDS:
                weight *= STOP_WORD_WEIGHT
            total += weight
            anywhere.add_to(signals["anywhere"], weight)
            for field, strength in strengths.items():
                strength.add_to(signals[field], weight)
            if exact := self._index.exact_counts(Field.TITLE, term.spellings[0].text):
                exact.once().add_to(signals["spelling"], weight)
            if Field.TITLE in strengths:
                strengths[Field.TITLE].add_to(in_title, term.share)

        for name in COVERAGES:
            signals[name] /= total or 1
        signals["title_share"] = np.minimum(in_title / self._title_lengths, 1)
        guesses = {term.word: term.spellings[1].text for term in terms if len(term.spellings) > 1}
        meant = [guesses.get(word, word) for word in words]
        pieces = [piece for word in meant for piece in parts_of(word)]
        signals["phrase"] = self._phrase_share(joined_pairs([START, *pieces]))
        heads = [HEAD + term_stem(guesses.get(word, word)) for word in head_of(query)]
        has_head = self._phrase_share(heads)
        signals["head"] = has_head * signals[Field.TITLE] ** 2
        if len(pieces) == 1:  # Or `kettle` would find a Kettle Lid before a Steel Kettle.
            signals["phrase"] = np.maximum(signals["phrase"], has_head)
        return Match(terms, signals, self._found(words, having))

    def _found(self, words: list[str], having: list[tuple[str, Ids]]) -> Mask:
        """Beside a word of substance, a stop word, a letter or a small number finds nothing.

        Nor does one character of a script without spaces: a product needs most of those.
        """
        characters, has_characters = set(filter(is_unspaced, words)), self._index.nothing()
        found = np.zeros(self._index.size, bool)
        for word, products in having:
            if word in characters:
                has_characters[products] += 1
            elif not _is_slight(word) or all(map(_is_slight, words)):
                found[products] = True
        return found | (has_characters > len(characters) / 2)

    def _terms(self, words: list[str]) -> list[Term]:
        typed = {
            (word, term): Spelling(term, 1, self._index.counts(term))
            for word in dict.fromkeys(words)
            for term in sought_terms(word)
        }
        # `play station` finds `PlayStation`, and `ps 4` finds `PS4`.
        for pair in dict.fromkeys(pairwise(words)):
            joined = self._index.exact_counts(Field.TITLE, *joined_pairs(list(pair)))
            for word in pair:
                if joined is not None and (word, word) in typed:
                    add_hits(typed[word, word].counts, Field.TITLE, joined)
        terms = []
        for (word, text), spelling in typed.items():
            spellings = [spelling]
            if word == text and word not in STOP_WORDS and not spelling.counts.keys() & NAMES:
                products = max((len(each.products) for each in spelling.counts.values()), default=0)
                for guess in self._index.readings(word, products, word == words[-1]):
                    spellings.append(Spelling(guess, GUESS_WEIGHT, self._index.counts(guess)))
            terms.append(Term(word, 1 / len(sought_terms(word)), spellings))
        return terms

    def _strengths(self, term: Term) -> dict[Field, Hits]:
        """From 0 to 1. A name has a word or not. In prose it counts by how often, as in BM25."""
        strengths: dict[Field, Hits] = {}
        for spelling in term.spellings:
            for field, (products, counts) in spelling.counts.items():
                damping = self._damping[field][products] if field in PROSE else 0
                strength = np.float32(spelling.weight) * (counts / (counts + damping))
                add_hits(strengths, field, Hits(products, strength))
        return strengths

    def _idf(self, products: int) -> float:
        return float(np.log1p((self._index.size - products + 0.5) / (products + 0.5)))

    def _phrase_share(self, sought: list[str]) -> Values:
        """The share of these phrases that each title has."""
        phrases, share = dict.fromkeys(sought), self._index.nothing()
        for phrase in phrases:
            if (counts := self._index.exact_counts(Field.PHRASE, phrase)) is not None:
                counts.once().add_to(share, 1 / len(phrases))
        return share


def _is_slight(word: str) -> bool:
    is_short = len(word) <= (2 if word.isdecimal() else 1) and not is_unspaced(word)
    return is_short or word in STOP_WORDS
