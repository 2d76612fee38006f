"""What a product's reviews keep talking about, from how their words are used."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Literal

import numpy as np

from pipeline.answering.models import Models
from pipeline.answering.things.names import PROPER
from pipeline.facts import Fact
from pipeline.reader.labels import Label
from pipeline.systems.grounded.weighing import author_of
from pipeline.text.sentence_encoder import SentenceEncoder
from pipeline.text.stop_words import FUNCTION_WORDS, STOP_WORDS
from pipeline.text.words import stem, words_of

MOST_CANDIDATES, MOST_TROUBLES = 40, 80
FEW_REVIEWS, FEW_THEMES = 10, 6
NOUN_SHARE = 0.15  # Of those who use a word, so many must use it as a noun.
SAME_ASPECT, TOO_VAGUE = 0.68, 0.65  # Cosines between words.
LOW_RATING = 2
COMMONEST_WORDS = 3000  # The encoder's first, which would crowd out the names of troubles.
# Examples of what could be said of any product. Words like them are left out too.
VAGUE = """thing stuff way time day year month hour people person guy kid son wife friend fan
    review star rating problem issue reason point fact idea part rest lot bit end result option
    difference product item purchase version series original others own first last same whole
    best worst good great amazing nice happy bad terrible ridiculous stupid junk garbage job
    disappointed waste money refund return buy bought amazon company everything nothing love
    hate unfortunately much many well poor poorly ruin amount addition ability deal big itself
    hell little far often want crap nonsense disaster useless down feature beginning
    """.split()  # noqa: SIM905

_NOT_NAMES = STOP_WORDS | FUNCTION_WORDS
_VERBS = r"is|are|was|were|isn|aren|wasn|feels?|felt|looks?|seems?|sounds?|works?|lasts?"
_WORD = rf"(?!(?:{_VERBS}|{'|'.join(sorted(_NOT_NAMES))})\b)[a-z][a-z-]*[a-z]\b(?!['’])"
_PHRASE = rf"({_WORD}(?: {_WORD})?)"
# "The battery life is short" judges its subject, but "The trouble is that…" does not.
_SUBJECT = re.compile(
    rf"(?:^|[.!,] |\b(?:the|its|their) ){_PHRASE} (?:{_VERBS})\b(?! (?:that|the|to|it|you|i)\b)"
)
_NOUN = re.compile(rf"\b(?:the|its|their) {_PHRASE}(?! {_WORD})")
_JUDGED = re.compile(rf"\b(?:great|good|excellent|poor|bad|terrible) {_PHRASE}(?! {_WORD})")
_QUALITY = re.compile(rf"\b(?:very|too|super|extremely|quite) ({_WORD})")
_ITSELF = re.compile(rf"\b(?:this|these) ({_WORD})")
_TOKEN = re.compile(r"[a-z]+(?:['’-][a-z]+)*|[^a-z ]")


@dataclass(frozen=True)
class Theme:
    name: str
    terms: Sequence[str]  # Its spellings and its synonyms, in lower case.
    # As "battery life", "comfortable" and "broke" are. The whole has no terms, and is in any text.
    kind: Literal["noun", "quality", "trouble", "whole"]

    @property
    def question(self) -> str:
        """Praise answers it with yes, and a complaint with no."""
        verb = "Are" if self.name.endswith("s") else "Is"
        return f"{verb} the {self.name} good?" if self.kind == "noun" else "Is it good?"

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        return re.compile(rf"\b(?:{'|'.join(map(re.escape, self.terms))})\b", re.IGNORECASE)


def fewest_people(reviews: Sequence[Fact]) -> int:
    """Among many, what one person says is no theme."""
    return 1 if len(reviews) < FEW_REVIEWS else 2


def themes_of(reviews: Sequence[Fact], title: str, models: Models) -> list[Theme]:
    """The most discussed first."""
    texts = defaultdict[Hashable, str](str)
    for review in reviews:
        texts[author_of(review)] += f"{review.text.lower()}. "
    said = {author: _terms(text) for author, text in texts.items()}
    people = Counter(term for terms in said.values() for term in terms)
    subjects, judged, nouns, qualities, itself = (
        Counter(term for text in texts.values() for term in set(pattern.findall(text)))
        for pattern in (_SUBJECT, _JUDGED, _NOUN, _QUALITY, _ITSELF)
    )
    fewest, judged = fewest_people(reviews), judged + subjects
    as_noun = {
        term: uses + judged[term]
        for term, uses in (judged + nouns).items()
        if uses >= max(fewest, NOUN_SHARE * people[term]) and people[term] >= fewest
    }
    # Where there are no stars, anyone may be.
    unhappy = {author_of(each) for each in reviews if (each.rating or 0) <= LOW_RATING}
    troubles = _troubles(Counter(term for each in unhappy for term in said[each]), fewest, models)
    weights = {term: uses for term, uses in qualities.items() if uses >= fewest}
    weights |= as_noun | troubles
    # People say "this game" of the product itself, and "the story" of an aspect.
    own = {stem(word) for word, uses in itself.items() if uses > max(1, nouns[word] / 2)}
    own |= set(map(stem, words_of(title)))
    ranked = sorted(weights, key=lambda term: (-weights[term], term))
    own.add(_spelling(title.lower()))
    ranked = [term for term in ranked if own.isdisjoint([stem(term.split()[-1]), _spelling(term)])]
    # A brand is mostly a rival, whose praise is no praise of this product.
    names = {term for term in ranked if len(term) > 3 and models.reader.properness(term) >= PROPER}
    ranked = [term for term in ranked if term not in names][:MOST_CANDIDATES]
    spellings = defaultdict[str, set[str]](set)
    for term in people:
        spellings[_spelling(term)].add(term)
    themes = [
        Theme(
            group[0],
            sorted({*group, *(each for term in group for each in spellings[_spelling(term)])}),
            "trouble" if group[0] in troubles else "noun" if group[0] in as_noun else "quality",
        )
        for group in (_grouped(ranked, models.encoder) if ranked else [])
    ]
    # Short reviews judge little but the whole.
    return themes if len(themes) >= FEW_THEMES else [*themes, Theme("overall", [], "whole")]


def _terms(text: str) -> set[str]:
    """Its words, and its pairs of words."""
    tokens = _TOKEN.findall(text)
    words = {token for token in tokens if re.fullmatch("[a-z-]{2,}", token)} - _NOT_NAMES
    return words | {" ".join(pair) for pair in pairwise(tokens) if words.issuperset(pair)}


def _spelling(term: str) -> str:
    """The same for "game play" and "gameplay", and for "server" and "servers"."""
    return term.replace(" ", "").replace("-", "").removesuffix("s")


def _troubles(unhappy: Counter[str], fewest: int, models: Models) -> dict[str, int]:
    """Of the terms that unhappy customers use, those that are a complaint in themselves."""
    ranks = models.encoder.words
    terms = [
        term
        for term, people in unhappy.items()
        if people >= fewest and ranks.get(term, COMMONEST_WORDS) >= COMMONEST_WORDS
    ]
    terms = sorted(terms, key=lambda term: (-unhappy[term], term))[:MOST_TROUBLES]
    alone = list(map(Fact, terms))
    is_bad = models.reader.read("Is it good?", alone)[:, Label.NO] >= 0.2
    is_fault = models.reader.read("Does it have problems?", alone)[:, Label.YES] >= 0.8
    return {terms[at]: unhappy[terms[at]] for at in np.flatnonzero(is_bad | is_fault)}


def _grouped(terms: list[str], encoder: SentenceEncoder) -> list[list[str]]:
    """A term joins the first earlier one that means much the same."""
    vectors, heads = encoder.vectors(terms), encoder.vectors([each.split()[-1] for each in terms])
    is_vague = (heads @ encoder.vectors(VAGUE).T).max(1) >= TOO_VAGUE
    groups: dict[int, list[str]] = {}
    for at in np.flatnonzero(~is_vague).tolist():
        like = (
            first
            for first in groups
            if vectors[first] @ vectors[at] >= SAME_ASPECT or terms[first] in terms[at].split()
        )
        groups.setdefault(next(like, at), []).append(terms[at])
    return list(groups.values())
