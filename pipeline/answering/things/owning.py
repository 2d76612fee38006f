"""Which things a user has, from the titles of their orders and from what they wrote."""

import re
from collections.abc import Collection
from functools import partial
from itertools import filterfalse, islice, takewhile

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

MOST_STATEMENTS = 8  # Of a user: the latest.
CERTAIN, SURE, LIKELY = 0.9, 0.8, 0.4  # That a sentence entails a claim.
BRAND_WORDS = 2  # So many may come before a thing's name in its title.
_PASSING = ("I sent the {} back.", "I rented the {}.")
_KEPT = ("I have a {} now.", "I still have my {}.", "The {} is mine.")
_MODEL = re.compile("[a-z]{1,4}|ultra", re.IGNORECASE)  # After a name: "Pro", but not "Black".
# What follows says what a product goes with, or what it is like.
_TITLE_BREAK = re.compile(r" (?:for|with|compatible|fits|[-–|+]) |[,(\[:]", re.IGNORECASE)


def things_of(
    has: Belongings, kind: Kind, mentions: Mentions, models: Models, certain: Collection[str]
) -> tuple[list[str], list[str]]:
    """Those that they have, and those that they only have something for.

    The names in `certain` are of the kind, whether or not the product's posts have them.
    """
    owned = [
        name
        for product, title in has.titles.items()
        if (name := _thing_sold(title, kind, mentions, models))
        and (kind.is_known or mentions.is_of_kind(name))
        and not _was_returned([post for post in has.posts if post.asin == product], models)
    ]
    titles = has.titles.values()
    hinted = [name for name in mentions.commonest if any(_spans(each, name) for each in titles)]
    naming = (post for post in has.posts if mentions.any_names(post.text))
    sentences = (each for post in naming for each in sentences_of(post.text) if each[-1] != "?")
    said = [(each, name) for each in sentences for name in mentions.any_names(each)]
    bearing = (
        (sentence, name)
        for sentence, name in reversed(said)
        if name in certain
        or any(could_be(name, each) for each in owned)
        or mentions.is_of_kind(name)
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
            make, _, last = name.rpartition(" ")  # Posts may call "a Hisense TV" a Hisense.
            is_make = kind.is_said_in(last) and make in mentions.commonest
            owned.append(make if is_make and not mentions.spellings(name) else name)
    return owned, hinted


def is_sort_of(word: str, kind: str, models: Models) -> bool:
    """As a beagle is a sort of dog, and a mobile is not a sort of phone, but the same."""
    narrow, broad = f"I have a {word}.", f"I have a {kind}."
    return _entails(models, narrow, broad) >= SURE and _entails(models, broad, narrow) < LIKELY


def _was_returned(reviews: list[Fact], models: Models) -> bool:
    sentences = [each for post in reviews for each in sentences_of(post.text)][-MOST_STATEMENTS:]
    return any(_entails(models, each, "I returned it.") >= CERTAIN for each in sentences)


def _entails(models: Models, sentence: str, claim: str) -> float:
    (chances,) = models.grounded.entailment.read(claim, [Fact(sentence)])
    return chances[Label.YES] + chances[Label.ANSWERS]


def _thing_sold(title: str, kind: Kind, mentions: Mentions, models: Models) -> str | None:
    """Its name, if the product is a thing of the kind, and no accessory for one."""

    def is_ordinary(word: str, proper: float = PARTLY_PROPER) -> bool:
        return models.reader.properness(word) < proper and not any(map(str.isdigit, word))

    head = _TITLE_BREAK.split(title)[0].split()
    words = [word for word in head if not is_measure(word)]
    # Its last word says what the product is, unless it is all a name, as "Xbox One S" is.
    if not words or (words[-1].isalpha() and kind.rules_out(words[-1])):
        return None
    spans = ((span, name) for name in mentions.commonest for span in _spans(" ".join(head), name))
    if spoken := max(((end, name) for (at, end), name in spans if at <= BRAND_WORDS), default=None):
        end, spelling = spoken
        models_word = [word for word in head[end : end + 1] if _MODEL.fullmatch(word)]
        name = " ".join([*head[:end], *filterfalse(is_ordinary, models_word)])
        has_noun = is_ordinary(words[-1]) or kind.is_said_in(title) or kind.near([spelling])
        return (
            name if kind.surely_has(name) or (has_noun and mentions.is_of_kind(spelling)) else None
        )
    own = list(takewhile(lambda word: not is_measure(word), head[:LONGEST_NAME]))
    while own and (is_ordinary(own[-1]) or kind.is_said_in(own[-1])):  # They only describe it.
        own.pop()
    if all(is_ordinary(word, PROPER) for word in own):
        return None
    name, is_whole = " ".join(own), own == words or words[-1].lower() == "system"
    return name if (kind.surely_has(name) if is_whole else kind.is_said_in(words[-1])) else None


def _spans(title: str, name: str) -> list[tuple[int, int]]:
    """The runs of the title's words that spell the name."""
    words = re.findall(r"[^ ,()]+", title)
    runs = ((start, end) for end in range(len(words) + 1) for start in range(max(0, end - 4), end))
    return [
        (start, end)
        for start, end in runs
        if words[start][0].lower() == name[0].lower() and is_same(name, " ".join(words[start:end]))
    ]
