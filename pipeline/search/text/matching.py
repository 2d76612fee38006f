"""How well each product's text matches a query, and which words matched where."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from pipeline.search.benchmark.ragged import Ids
from pipeline.search.text.index import Counts, Hits, Values, WordIndex, merged
from pipeline.search.text.name_signals import in_names, name_signals
from pipeline.search.text.names import STOP_WORD_WEIGHT, Mask, Names
from pipeline.search.text.query import QueryReader
from pipeline.search.text.spellings import WEIGHTS, Kind, Spelling, Synonyms, Term
from pipeline.search.text.terms import FREE, NAMES, NO, PROSE, SIGNS, WITHOUT, Field
from pipeline.text.stop_words import STOP_WORDS
from pipeline.text.words import is_unspaced

K, B = 1.2, 0.75  # BM25's usual values.
OTHER_MODEL_WEIGHT = 0.5  # Of `S8+`, for a query that has `S8`.
DESCRIBED_WEIGHT = 0.5  # Of an unwanted word, as a description may deny it in other ways.
FEWEST_IN_NEED, NAMED_SHARE = 3, 0.8  # Words, and the share of them that one product's names hold.
SLIGHT_WORDS = STOP_WORDS - {"one"} | {WITHOUT}


class Found(NamedTuple):
    """Where one spelling of a term is."""

    term: Term
    spelling: Spelling
    strengths: Counts  # From 0 to 1.


@dataclass(frozen=True)
class Match:
    terms: list[Term]
    places: list[Found]
    signals: dict[str, Values]  # Each from 0 to 1. One that is 0 for all may be left out.
    found: Mask  # The products that have any word of substance.

    def words_in(self, products: Ids) -> list[dict[Field, list[str]]]:
        """Each as it was typed if it is there so, and else as what it was taken for."""
        there: list[dict[tuple[Field, str], list[str]]] = [defaultdict(list) for _ in products]
        for term, spelling, strengths in self.places:
            text = term.word if spelling.kind is Kind.TYPED else spelling.text
            text = f"{WITHOUT} {text}" if term.is_unwanted else text
            for field, hits in strengths.items():
                for row in hits.has(products).nonzero()[0].tolist():
                    there[row][field, term.word].append(text)
        shown: list[dict[Field, list[str]]] = [defaultdict(list) for _ in products]
        for own, by_field in zip(there, shown, strict=True):
            for (field, word), texts in own.items():
                by_field[field] += [word] if word in texts else texts
        return shown

    @property
    def is_need(self) -> bool:
        """Whether the query describes what is wanted, and names no product."""
        in_names = sum(self.signals[field] for field in NAMES if field in self.signals)
        return len(self.terms) >= FEWEST_IN_NEED and bool(np.max(in_names, initial=0) < NAMED_SHARE)

    @property
    def guesses(self) -> dict[str, list[str]]:
        guessed = {
            term.word: [each.text for each in term.spellings if each.kind is Kind.GUESS]
            for term in self.terms
        }
        return {word: texts for word, texts in guessed.items() if texts}

    @property
    def unknown(self) -> list[str]:
        lacking = (term for term in self.terms if not any(s.products for s in term.spellings))
        words = dict.fromkeys(term.word for term in lacking if not term.is_unwanted)
        return [word for word in words if word not in SLIGHT_WORDS]


class Matcher:
    def __init__(self, index: WordIndex, names: Names, synonyms: Synonyms) -> None:
        self._index, self._names = index, names
        self._read = QueryReader(index, names, synonyms)
        self._damping: dict[Field, Values] = {}
        for field in PROSE:
            lengths = index.lengths[field]
            typical = lengths.sum() / max(1, np.count_nonzero(lengths))
            damping = K * (1 - B + B * lengths / max(1, typical))
            self._damping[field] = damping.astype(np.float32)

    def __call__(self, query: str) -> Match:
        terms = self._read(query)
        following = dict(pairwise(term.word for term in terms))
        # Each is a share of the query's words, where rare ones count most. Most queries match few
        # fields, so a signal is made only when it is first added to.
        signals: dict[str, Values] = defaultdict(self._index.nothing)
        places: list[Found] = []
        weighed: list[tuple[Term, float, dict[str, Hits]]] = []
        for term in {term.word: term for term in terms}.values():
            own = [
                Found(term, each, self._strengths(each, following.get(term.word)))
                for each in term.spellings
            ]
            if term.is_unwanted:
                own = self._lacking(own, signals.setdefault("unwanted", 1 + self._index.nothing()))
            places += own
            if strengths := _best_by_field(own):
                strengths["anywhere"] = anywhere = merged(list(strengths.values()), np.maximum)
                weight = self._idf(len(anywhere.products))
                weight *= STOP_WORD_WEIGHT if term.word in SLIGHT_WORDS else 1
                weighed.append((term, weight, strengths))
        total = sum(weight for _, weight, _ in weighed)
        for term, weight, strengths in weighed:
            if Field.TITLE in strengths and not term.is_unwanted:
                strengths |= in_names(self._names, term)
            for name, hits in strengths.items():
                hits.add_to(signals[name], weight / total)
        signals |= name_signals(self._names, query, terms, signals[Field.TITLE], signals["main"])
        signals.setdefault("anywhere", self._index.nothing())
        having = [(term, strengths["anywhere"].products) for term, _, strengths in weighed]
        return Match(terms, places, dict(signals), self._found(terms, having))

    def _strengths(self, spelling: Spelling, following: str | None) -> Counts:
        """A name has a word or not. In prose it counts by how often, as in BM25."""
        weight, strengths = np.float32(WEIGHTS[spelling.kind]), Counts()
        for field, (products, counts) in spelling.counts.items():
            if field is not Field.LACKS:
                damping = self._damping[field][products] if field in PROSE else 0
                strengths[field] = Hits(products, weight * counts / (counts + damping))
        starts, ends = spelling.spans
        if len(starts):
            values = np.full(len(starts), weight)
            if len(spelling.text) == 1 or spelling.text[-1].isdecimal():
                signs = set(SIGNS.values()) - {following}
                values[self._names.has_word(ends, signs)] *= OTHER_MODEL_WEIGHT
            strengths[Field.TITLE] = self._names.having(starts, values)
        return strengths

    def _lacking(self, places: list[Found], unwanted: Values) -> list[Found]:
        """An unwanted word matches where a listing denies it, and counts against any other.

        `unwanted` falls from 1 for those.
        """
        lacks = np.zeros(self._index.size, bool)
        for term, spelling, strengths in places:
            if Field.LACKS in spelling.counts:
                lacks[spelling.counts[Field.LACKS].products] = True
            if spelling.text in (term.word + FREE, NO + term.word):  # Written as one word.
                for products, _ in strengths.values():
                    lacks[products] = True
        kept = []
        for each in places:
            if each.spelling.kind is Kind.GUESS and each.term.typed.products:
                continue
            denied = {}
            for field in each.strengths.keys() & {*NAMES, Field.DESCRIPTION}:
                products, values = each.strengths[field]
                against = values * (DESCRIBED_WEIGHT if field is Field.DESCRIPTION else 1)
                np.minimum.at(unwanted, products, np.where(lacks[products], 1, 1 - against))
                if lacks[products].any():
                    denied[field] = Hits(products[lacks[products]], values[lacks[products]])
            kept.append(each._replace(strengths=denied))
        return kept

    def _found(self, terms: list[Term], having: list[tuple[Term, Ids]]) -> Mask:
        """Beside a word of substance, a stop word, a letter or a small number finds nothing.

        Nor does one character of a script without spaces: a product needs most of those.
        """
        characters = {term.word for term in terms if is_unspaced(term.word)}
        has_characters, found = self._index.nothing(), np.zeros(self._index.size, bool)
        for term, products in having:
            if term.word in characters:
                has_characters[products] += 1
            elif not _is_slight(term) or all(map(_is_slight, terms)):
                found[products] = True
        return found | (has_characters > len(characters) / 2)

    def _idf(self, products: int) -> float:
        return float(np.log1p((self._index.size - products + 0.5) / (products + 0.5)))


def _best_by_field(places: list[Found]) -> dict[str, Hits]:
    by_field = defaultdict(list)
    for each in places:
        for field, hits in each.strengths.items():
            by_field[field.value].append(hits)
    return {field: merged(hits, np.maximum) for field, hits in by_field.items()}


def _is_slight(term: Term) -> bool:
    word = term.word
    is_short = len(word) <= (2 if word.isdecimal() else 1) and not is_unspaced(word)
    is_joined = any(each.kind is Kind.TYPED for each in term.spellings[1:])
    return (is_short or word in SLIGHT_WORDS or term.is_unwanted) and not is_joined
