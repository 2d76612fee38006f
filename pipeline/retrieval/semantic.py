"""Finds paraphrases, typos and compounds: a forgiving BM25, and a sentence encoder on its best.

A vector takes milliseconds, so a shop's millions of snippets get none until they are shortlisted.
"""

from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import numpy as np

from pipeline.layout import in_project
from pipeline.params import Section
from pipeline.retrieval.base import Retriever, Scores, Search, SearchQuery, Snippet
from pipeline.retrieval.bm25 import K1, B, Index
from pipeline.retrieval.terms import terms_of
from pipeline.text.sentence_encoder import SentenceEncoder
from pipeline.text.stop_words import STOP_WORDS
from pipeline.text.words import one_edit_from, words_of

SHORTLIST = 64
RANK_OFFSET = 10  # Of reciprocal rank fusion (Cormack et al., 2009).
WORDS_WEIGHT = 0.5  # Beside the vectors' 1.
MOST_TERMS = 40  # Of a question.
RESPELT_LENGTHS, SHORTEST_HALF = range(4, 25), 3


class Semantic(Retriever):
    class Params(Section):
        class Retrieve(Section):
            stemmer: str | None
            encoder: str

        retrieve: Retrieve

    uses_all_cores = ranks_given_facts = True
    _kept: Index | None = None
    _folder: Path | None = None

    def __init__(self, params: Params) -> None:
        super().__init__(params)
        self._stemmer, self._shortlist = params.retrieve.stemmer, SHORTLIST

    def sieve(self) -> "Semantic":
        """With no vectors, nor stems, which are slow to make and mostly among a word's likes."""
        sieve = copy(self)
        sieve.encoder, sieve._stemmer, sieve._shortlist = self.encoder, None, 0
        return sieve

    def prepared_for(self, snippets: Sequence[Snippet]) -> "Semantic":
        prepared = copy(self)
        prepared.encoder = self.encoder
        prepared._kept = Index(snippets, self._stemmer)
        return prepared

    def save(self, folder: Path) -> None:
        self.encoder.save(folder)

    def load(self, folder: Path) -> None:
        self._folder = folder.resolve()

    def score(self, query: SearchQuery, snippets: Sequence[Snippet]) -> Scores:
        return next(self.score_many([Search.of_all(query, snippets)], snippets))

    def score_many(
        self, searches: Iterable[Search], snippets: Sequence[Snippet]
    ) -> Iterator[Scores]:
        index = self._kept or Index(snippets, self._stemmer)
        for query, span, visible in searches:
            places = span.start + visible.nonzero()[0]
            if len(places) < 2:
                yield np.zeros(len(places))
                continue
            # The paper's stop words include "used", "full" and "back".
            words = (word for word in words_of(query.text) if word not in STOP_WORDS)
            terms = list(dict.fromkeys([*query.terms, *words]))[:MOST_TERMS]
            respelt = {word: self._respelt(word, index, places) for word in terms}
            ranks = _ranks(self._by_words(query, respelt, index, places))
            scores = WORDS_WEIGHT / (RANK_OFFSET + ranks)
            if self._shortlist:
                best = np.flatnonzero(ranks < self._shortlist)
                asked = " ".join([query.text, *(new for old, new in respelt.items() if new != old)])
                texts = [snippets[at].in_full for at in places[best]]
                vectors = self.encoder.vectors([asked, *texts])
                scores[best] += 1 / (RANK_OFFSET + _ranks(vectors[1:] @ vectors[0]))
            yield scores

    def _by_words(
        self, query: SearchQuery, respelt: dict[str, str], index: Index, places: np.ndarray
    ) -> Scores:
        """BM25, in which a word counts its compounds too, and in part the words like it."""
        pairs = list(pairwise(words_of(query.text)))
        lengths, scores = index.lengths[places], np.zeros(len(places))
        damping = K1 * (1 - B + B * lengths / max(1, lengths.mean()))
        for typed, meant in respelt.items():
            for word in meant.split():
                compounds = ("".join(pair) for pair in pairs if typed in pair)
                weights = self.encoder.neighbours(word) | dict.fromkeys(
                    [word, typed, *compounds], 1
                )
                tf = self._counts(weights, index)[places]
                idf = np.log((len(places) + 1) / max(1, np.minimum(tf, 1).sum()))
                scores += idf * tf * (K1 + 1) / (tf + damping)
        return scores

    def _respelt(self, word: str, index: Index, places: np.ndarray) -> str:
        """A word that no dictionary has becomes the near word, or two, that most snippets hold."""
        if word in self.encoder.words or not word.isalpha() or len(word) not in RESPELT_LENGTHS:
            return word
        used, cuts = index.tokens.keys(), range(SHORTEST_HALF, len(word) - SHORTEST_HALF + 1)
        guesses = [word, *sorted(used & one_edit_from(word))]
        guesses += [f"{word[:at]} {word[at:]}" for at in cuts if used >= {word[:at], word[at:]}]

        def holders(guess: str) -> int:
            counts = [self._counts({each: 1}, index)[places] for each in guess.split()]
            return int(np.all(counts, axis=0).sum())

        return max(guesses, key=holders)

    def _counts(self, weights: dict[str, float], index: Index) -> Scores:
        """For each snippet, the weighted count of these words."""
        rising = sorted(weights, key=weights.__getitem__)
        by_term = {term: weights[word] for word in rising for term in terms_of(word, self._stemmer)}
        return index.weighted_counts(by_term)

    @cached_property
    def encoder(self) -> SentenceEncoder:
        name = str(self._folder or self.params.retrieve.encoder)
        return SentenceEncoder(name, "retrieve.encoder", in_project("."))


def _ranks(scores: Scores) -> np.ndarray:
    return np.argsort(np.argsort(-scores, kind="stable"))
