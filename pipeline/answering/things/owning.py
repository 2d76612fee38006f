"""Which things a user has, from the titles of their orders and from what they wrote."""

import re
from collections.abc import Callable, Sequence
from itertools import islice, takewhile

from pipeline.answering.models import Models
from pipeline.answering.things.kinds import THINGS, Kinds
from pipeline.answering.things.meaning import Belongings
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

MOST_POSTS, MOST_STATEMENTS = 100, 8  # Of a user: the latest.
SURE, LIKELY = 0.8, 0.4  # That a sentence entails a claim.
BRAND_WORDS = 3  # A thing's name starts within so many words of its title.
# What follows says what a product goes with, or what it is like.
_TITLE_BREAK = re.compile(r" (?:for|with|compatible|fits|[-–|+]) |[,(\[:]", re.IGNORECASE)


class Owner:
    def __init__(self, models: Models, kinds: Kinds, wanted: Sequence[str]) -> None:
        """`wanted` are the words for the kind of thing that is asked about."""
        self._models, self._kinds, self._wanted = models, kinds, wanted

    def things(
        self,
        has: Belongings,
        names_in: Callable[[str], list[str]],
        is_of_kind: Callable[[str], bool],
        spoken_of: list[str],
    ) -> tuple[list[str], list[str]]:
        """Those that they have, and those of `spoken_of` that they only have something for."""
        titles = has.titles[-MOST_POSTS:]
        owned = list(filter(None, (self._thing_sold(title, spoken_of) for title in titles)))
        owned = [name for name in owned if self._wanted is not THINGS or is_of_kind(name)]
        hinted = [name for name in spoken_of if any(_spans(title, name) for title in titles)]
        naming = (post for post in has.posts[-MOST_POSTS:] if names_in(post.text))
        sentences = (each for post in naming for each in sentences_of(post.text))
        said = [(each, name) for each in sentences if each[-1] != "?" for name in names_in(each)]
        bearing = (
            (sentence, name)
            for sentence, name in reversed(said)
            if any(could_be(name, each) for each in owned) or is_of_kind(name)
        )
        for sentence, name in reversed(list(islice(bearing, MOST_STATEMENTS))):
            if self._says(
                sentence, SURE, f"I no longer have a {name}.", f"I sent the {name} back."
            ):
                owned = [each for each in owned if not could_be(name, each)]
            elif self._says(sentence, LIKELY, f"I own a {name}.") and self._says(
                sentence, SURE, f"I have a {name} now.", f"I still have my {name}."
            ):
                owned.append(name)
        return owned, hinted

    def is_sort_of(self, word: str, kind: str) -> bool:
        """As a beagle is a sort of dog, and a mobile is not a sort of phone, but the same."""
        narrow, broad = f"I have a {word}.", f"I have a {kind}."
        return self._says(narrow, SURE, broad) and not self._says(broad, LIKELY, narrow)

    def _says(self, sentence: str, least: float, *claims: str) -> bool:
        """Whether it entails any of the claims."""
        read = (self._models.grounded.entailment.read(each, [Fact(sentence)]) for each in claims)
        return any(each[0, [Label.YES, Label.ANSWERS]].sum() >= least for each in read)

    def _thing_sold(self, title: str, spoken_of: list[str]) -> str | None:
        """Its name, if the product is a thing of the kind, and no accessory for one."""
        head = _TITLE_BREAK.split(title)[0].split()
        words = [word for word in head if not is_measure(word)]
        if not words:
            return None
        # Its last word says what the product is, unless it is all a name, as "Xbox One S" is.
        is_thing = bool(self._kinds.near(words[-1:], self._wanted))
        if words[-1].isalpha() and not self._kinds.may_be(words[-1:], self._wanted)[0]:
            return None
        if not self._is_ordinary(words[-1]):
            is_thing = is_thing or self._kinds.is_surely(" ".join(words), self._wanted)
        spans = [span for name in spoken_of for span in _spans(" ".join(head), name)]
        named_until = max((end for start, end in spans if start < BRAND_WORDS), default=0)
        rest = takewhile(lambda word: not is_measure(word), head[named_until:LONGEST_NAME])
        name = [*head[:named_until], *rest]
        # Ordinary words at its end describe it, and are no part of its name.
        while len(name) > named_until and self._is_ordinary(name[-1]):
            name.pop()
        has_make = not all(self._is_ordinary(word, PROPER) for word in name)
        return " ".join(name) if named_until or (is_thing and has_make) else None

    def _is_ordinary(self, word: str, proper: float = PARTLY_PROPER) -> bool:
        return self._models.reader.properness(word) < proper and not any(map(str.isdigit, word))


def _spans(title: str, name: str) -> list[tuple[int, int]]:
    """The runs of the title's words that spell the name."""
    words = re.findall(r"[^ ,()]+", title)
    runs = ((start, end) for end in range(len(words) + 1) for start in range(max(0, end - 4), end))
    return [
        (start, end)
        for start, end in runs
        if words[start][0].lower() == name[0].lower() and is_same(name, " ".join(words[start:end]))
    ]
