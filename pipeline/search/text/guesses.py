"""The words of names that a mistyped or unfinished word was perhaps meant to be."""

from collections.abc import Iterable

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from pipeline.search.benchmark.ragged import Ids
from pipeline.search.text.spellings import Kind, Lookup, Spelling, Term
from pipeline.search.text.variants import number_forms
from pipeline.text.stop_words import STOP_WORDS

MISTYPED, SHORT, LONG = range(3, 31), 4, 7  # Lengths of words. A long one may have two slips.
MOST_GUESSES = 5
# A word that the shop has is taken for a slip only if the guess is so many times as common.
LIKELIER = 10


def guesses_alone(lookup: Lookup, term: Term, is_last: bool) -> list[Spelling]:
    names, word, typed = lookup.names, term.word, term.typed
    others = (each for each in term.spellings[1:] if each.kind is not Kind.INITIALS)
    if not _may_be_mistyped(word) or any(each.is_named for each in others):
        return []
    if typed.is_named:  # One title may be mistyped too.
        near = (
            _near(word, names.words) if len(typed.spans.starts) == 1 and len(word) > SHORT else []
        )
        ids = [id for id, edits in near if edits == 1 and names.uses[id] >= LIKELIER]
        return _spellings(lookup, term, ids)
    near = _near(word, names.words)
    ids = [id for id, edits in near if edits == near[0][1]]
    if is_last and not typed.products:
        ids += names.completions(word)
    # Few long words are near another, so one that is rarer than its neighbour is likely a slip.
    least = typed.products * (1 if len(word) > LONG else LIKELIER)
    return [each for each in _spellings(lookup, term, ids) if each.products >= least]


def guesses_in_context(lookup: Lookup, term: Term, beside: Ids) -> list[Spelling]:
    """`kombat` for `combat`, if only the first is at one of the places `beside` the other words."""
    names = lookup.names
    if not _may_be_mistyped(term.word):
        return []
    ids = np.unique(names.tokens[beside]).tolist()
    near = [ids[place] for place, _ in _near(term.word, [names.words[id] for id in ids])]
    if not term.typed.is_named:
        near += filter(names.completions(term.word).__contains__, ids)
    return _spellings(lookup, term, near)


def _may_be_mistyped(word: str) -> bool:
    is_number = len(number_forms(word)) > 1
    return word.isalpha() and len(word) in MISTYPED and word not in STOP_WORDS and not is_number


def _near(word: str, words: list[str]) -> list[tuple[int, int]]:
    """The place of each other word that is near enough, and its edits. The nearest come first."""
    most = 2 if len(word) >= LONG else 1
    found = process.extract(word, words, scorer=OSA.distance, score_cutoff=most, limit=None)
    return [(place, edits) for other, edits, place in found if edits and other.isalpha()]


def _spellings(lookup: Lookup, term: Term, ids: Iterable[int]) -> list[Spelling]:
    """Of the commonest that are new."""
    names = lookup.names
    known = {each.text for each in term.spellings} | lookup.entry(term.word).forms | STOP_WORDS
    words = (names.words[id] for id in sorted(set(ids), key=lambda id: (-names.uses[id], id)))
    new = [word for word in words if word.isalpha() and word not in known]
    return [lookup.spelling([word], Kind.GUESS) for word in new[:MOST_GUESSES]]
