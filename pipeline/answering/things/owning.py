"""Which things a user has, from the titles of their orders and from what they wrote."""

import math
import re
from functools import partial
from itertools import islice, takewhile

from pipeline.answering.models import Models
from pipeline.answering.things.kinds import Kind
from pipeline.answering.things.meaning import Belongings
from pipeline.answering.things.mentions import Mentions
from pipeline.answering.things.names import (
    LONGEST_NAME,
    PARTLY_PROPER,
    PROPER,
    could_be,
    is_measure,
    is_same,
)
from pipeline.facts import Fact
from pipeline.reader.labels import Label
from pipeline.text.sentences import sentences_of
from pipeline.text.stop_words import FUNCTION_WORDS

MOST_STATEMENTS = 8  # Of a user: the latest.
CERTAIN, SURE, LIKELY = 0.9, 0.8, 0.4  # That a sentence entails a claim.
BRAND_WORDS = 2  # So many may come before a thing's name in its title.
_PASSING = ("I sent the {} back.", "I rented the {}.")
_KEPT = ("I have a {} now.", "I still have my {}.", "The {} is mine.")
# What follows says what a product goes with, or what it is like.
_TITLE_BREAK = re.compile(r" (?:for|with|compatible|fits|[-–|+]) |[,(\[:]", re.IGNORECASE)


def things_of(
    has: Belongings, kind: Kind, mentions: Mentions, models: Models
) -> tuple[list[str], list[str]]:
    """Those that they have, and those that they only have something for."""
    sold = filter(None, (_thing_sold(title, kind, mentions, models) for title in has.titles))
    owned = [name for name in sold if kind.is_known or mentions.is_of_kind(name)]
    hinted = [name for name in mentions.commonest if any(_spans(each, name) for each in has.titles)]
    naming = (post for post in has.posts if mentions.any_names(post.text))
    sentences = (each for post in naming for each in sentences_of(post.text) if each[-1] != "?")
    said = [(each, name) for each in sentences for name in mentions.any_names(each)]
    bearing = (
        (sentence, name)
        for sentence, name in reversed(said)
        if any(could_be(name, each) for each in owned) or mentions.is_of_kind(name)
    )
    for sentence, name in reversed(list(islice(bearing, MOST_STATEMENTS))):
        entails = partial(_entails, models, sentence)
        is_called_own = re.search(rf"\b(?:my|our) {re.escape(name)}(?!['’])", sentence, re.I)
        had_briefly = any(entails(claim.format(name)) >= SURE for claim in _PASSING)
        if entails(f"I no longer have a {name}.") >= SURE or (
            had_briefly and entails(f"The {name} is mine.") < CERTAIN
        ):
            owned = [each for each in owned if not could_be(name, each)]
        elif is_called_own or (
            entails(f"I own a {name}.") >= LIKELY
            and any(entails(claim.format(name)) >= SURE for claim in _KEPT)
        ):
            owned.append(name)
    return owned, hinted


def is_sort_of(word: str, kind: str, models: Models) -> bool:
    """As a beagle is a sort of dog, and a mobile is not a sort of phone, but the same."""
    narrow, broad = f"I have a {word}.", f"I have a {kind}."
    return _entails(models, narrow, broad) >= SURE and _entails(models, broad, narrow) < LIKELY


def _entails(models: Models, sentence: str, claim: str) -> float:
    (chances,) = models.grounded.entailment.read(claim, [Fact(sentence)])
    return chances[Label.YES] + chances[Label.ANSWERS]


def _thing_sold(title: str, kind: Kind, mentions: Mentions, models: Models) -> str | None:
    """Its name, if the product is a thing of the kind, and no accessory for one."""

    def is_ordinary(word: str, proper: float = PARTLY_PROPER) -> bool:
        return models.reader.properness(word) < proper and not any(map(str.isdigit, word))

    def describes(word: str) -> bool:
        """As "Wireless" does, or a rare word after a name that the posts know."""
        is_rare = not word.isalpha() or math.isinf(models.reader.properness(word))
        return is_ordinary(word) or word.lower() in FUNCTION_WORDS or bool(named_until and is_rare)

    head = _TITLE_BREAK.split(title)[0].split()
    words = [word for word in head if not is_measure(word)]
    # Its last word says what the product is, unless it is all a name, as "Xbox One S" is.
    if not words or (words[-1].isalpha() and kind.rules_out(words[-1])):
        return None
    is_all_name = not is_ordinary(words[-1])
    is_thing = kind.near(words[-1:]) or (is_all_name and kind.surely_has(" ".join(words)))
    spans = [span for name in mentions.commonest for span in _spans(" ".join(head), name)]
    named_until = max((end for start, end in spans if start <= BRAND_WORDS), default=0)
    end = named_until + 1 if named_until else LONGEST_NAME  # One more, such as "Pro".
    rest = takewhile(lambda word: not is_measure(word), head[named_until:end])
    name = [*head[:named_until], *rest]
    while len(name) > named_until and describes(name[-1]):
        name.pop()
    has_make = not all(is_ordinary(word, PROPER) for word in name)
    return " ".join(name) if named_until or (is_thing and has_make) else None


def _spans(title: str, name: str) -> list[tuple[int, int]]:
    """The runs of the title's words that spell the name."""
    words = re.findall(r"[^ ,()]+", title)
    runs = ((start, end) for end in range(len(words) + 1) for start in range(max(0, end - 4), end))
    return [
        (start, end)
        for start, end in runs
        if words[start][0].lower() == name[0].lower() and is_same(name, " ".join(words[start:end]))
    ]
