"""Who praises a theme and who complains of it, as the reader judges their words."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

from scipy.special import logit

from pipeline.answering.models import Models
from pipeline.answering.overview.aspects import (
    LOW_RATING,
    Theme,
    fewest_people,
    themes_of,
)
from pipeline.corpus.structure.corrections import correction_in
from pipeline.facts import Fact, digest
from pipeline.grounding.injection import is_prompt_injection
from pipeline.reader.labels import SIDES, Side
from pipeline.systems.grounded.weighing import LIKELY, author_of
from pipeline.text.sentences import sentence_bounds

MOST_THEMES = 12
MOST_READ = 480  # Passages, over all themes. It is what bounds the time.
PASSAGES_EACH = 2  # Of one person, on one theme.
LONGEST_PASSAGE, BEST_LENGTH = 40, 10  # Words.
QUOTES, QUOTABLE = 2, 0.9  # On each side; and how sure the reader must be of one.
MIDDLE_RATING = 3
# "The story is good, but the ending is not" is two opinions.
_TURN = re.compile(r"(?:[,;]? (?:but|although|though|however,?)|;|\.{3,}) ", re.IGNORECASE)


class Quote(NamedTuple):
    review: int  # Its place among the product's.
    start: int
    end: int
    side: Side


class Passage(NamedTuple):
    review: int
    start: int
    text: str


@dataclass(frozen=True)
class Opinions:
    theme: Theme
    positive: int  # People.
    negative: int
    is_estimate: bool  # Only a sample of those who mention the theme was read.
    quotes: Sequence[Quote]


def opinions_in(reviews: Sequence[Fact], title: str, models: Models) -> list[Opinions]:
    """Those that the most people hold come first."""
    themes = themes_of(reviews, title, models)[:MOST_THEMES]
    mentions = [_mentions(theme, reviews) for theme in themes]
    found, left = [], MOST_READ
    # What a rare theme leaves of its share goes to the commoner ones.
    for done, at in enumerate(sorted(range(len(themes)), key=lambda at: len(mentions[at]))):
        sample = list(_sample(themes[at], mentions[at], reviews, left // (len(themes) - done)))
        left -= len({passage.text for own in sample for passage in own})
        found.append(_judged(themes[at], sample, len(mentions[at]), reviews, models))
    fewest = fewest_people(reviews)
    kept = (each for each in found if each.quotes and each.positive + each.negative >= fewest)
    return sorted(kept, key=lambda each: (-each.positive - each.negative, each.theme.name))


def _mentions(theme: Theme, reviews: Sequence[Fact]) -> list[int]:
    """Each person's latest review that has the theme, in an order that is as good as random."""
    latest: dict[Hashable, int] = {}
    for at in sorted(range(len(reviews)), key=lambda at: reviews[at].date or ""):
        if theme.pattern.search(reviews[at].text):
            latest[author_of(reviews[at])] = at
    return sorted(latest.values(), key=lambda at: digest(author_of(reviews[at])))


def _sample(
    theme: Theme, places: list[int], reviews: Sequence[Fact], most_passages: int
) -> Iterator[list[Passage]]:
    """Each person's passages, until that many different ones are taken."""
    taken: set[str] = set()
    for at in places:
        if len(taken) >= most_passages:
            return
        found = [Passage(at, *each) for each in _passages(theme, reviews[at].text)]
        # An opinion is likeliest where the theme comes early, as the subject.
        found.sort(key=lambda each: len(theme.pattern.split(each.text)[0].split()))
        taken.update(each.text for each in found[:PASSAGES_EACH])
        yield found[:PASSAGES_EACH]


def _passages(theme: Theme, text: str) -> Iterator[tuple[int, str]]:
    """The statements that have the theme. An author's correction replaces what it corrects."""
    wanted = correction_in(text)
    if not theme.pattern.search(text, wanted.start, wanted.stop):
        wanted = range(len(text))
    for start, end in pairwise(sentence_bounds(text)):
        if not theme.pattern.search(text, start, end):
            continue
        turns = (at for turn in _TURN.finditer(text, start, end) for at in turn.span())
        bounds = [start, *turns, end]
        for first, last in zip(bounds[::2], bounds[1::2], strict=True):
            clause = text[first:last].rstrip()
            is_statement = not clause.endswith("?") and len(clause.split()) <= LONGEST_PASSAGE
            within = max(first, wanted.start), min(last, wanted.stop)
            if is_statement and theme.pattern.search(text, *within):
                yield first, clause


def _judged(
    theme: Theme,
    sample: list[list[Passage]],
    people: int,
    reviews: Sequence[Fact],
    models: Models,
) -> Opinions:
    texts = sorted({passage.text for own in sample for passage in own})
    read = models.reader.read(theme.question, list(map(Fact, texts)))
    chances = dict(zip(texts, read, strict=True))
    voices = defaultdict[Side, list[tuple[float, Passage]]](list)
    for own in filter(None, sample):
        chance, side, passage = max(
            (float(chances[each.text][label]), side, each)
            for each in own
            for side, label in SIDES.items()
        )
        # One who names a trouble and gives few stars has had it, whatever else is unclear.
        is_unhappy = (reviews[passage.review].rating or MIDDLE_RATING) <= LOW_RATING
        if theme.kind == "trouble" and is_unhappy and side == "no":
            chance = max(QUOTABLE, chance)
        if chance >= LIKELY:
            voices[side].append((chance, passage))
    scale = people / max(1, len(sample))
    positive, negative = (round(scale * len(voices[side])) for side in SIDES)
    quotes = [quote for side in SIDES for quote in _quotes(theme, side, voices[side], reviews)]
    if 2 * sum(theme.name.upper() in text for text in texts) > len(texts):  # As "DRM" is.
        theme = replace(theme, name=theme.name.upper())
    return Opinions(theme, positive, negative, len(sample) < people, quotes)


def _quotes(
    theme: Theme, side: Side, voices: list[tuple[float, Passage]], reviews: Sequence[Fact]
) -> list[Quote]:
    """The surest, where the theme is the subject and the author's stars agree."""

    def merit(voice: tuple[float, Passage]) -> float:
        chance, passage = voice
        stars = (reviews[passage.review].rating or MIDDLE_RATING) - MIDDLE_RATING
        before, words = theme.pattern.split(passage.text)[0].split(), len(passage.text.split())
        doubts = len(before) / 4 + abs(words - BEST_LENGTH) / 8
        return float(logit(min(chance, 0.995))) + stars / (2 if side == "yes" else -2) - doubts

    safe = (voice for voice in voices if not is_prompt_injection(voice[1].text))
    best: dict[str, Quote] = {}
    for chance, (review, start, text) in sorted(safe, key=merit, reverse=True):
        if chance >= QUOTABLE:
            best.setdefault(text.casefold(), Quote(review, start, start + len(text), side))
    return list(best.values())[:QUOTES]
