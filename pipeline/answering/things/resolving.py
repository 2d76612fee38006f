"""From "my console" to the consoles that it may mean. See docs/personal.md."""

import re
from collections import Counter
from collections.abc import Callable
from itertools import accumulate, chain, compress, islice, takewhile

from pipeline.answering.models import Models
from pipeline.answering.things.kinds import THINGS, Kinds
from pipeline.answering.things.meaning import Belongings, Meaning, Thing
from pipeline.answering.things.names import (
    PROPER,
    could_be,
    distinct,
    is_brand_of,
    is_model_of,
    is_same,
    names_in,
    pairs_in,
)
from pipeline.answering.things.owning import MOST_POSTS, Owner
from pipeline.facts import Fact, Source
from pipeline.reader.labels import SETTLING
from pipeline.systems.grounded.weighing import LIKELY, ROUND
from pipeline.systems.messages import Question
from pipeline.text.stop_words import FUNCTION_WORDS, STOP_WORDS
from pipeline.text.words import words_of

MOST_THINGS = 3
MOST_NAMES, MOST_TRIES = 6, 2  # That are put to the reader, and facts for each.
NAMING_SHARE = 0.3  # If so many of the facts that answer name a thing, the answer depends on it.
_MINE = re.compile(r"\b(?:(?:my|our) (?=([a-z][\w-]*)(?: ([a-z][\w-]*))?)|mine\b)", re.IGNORECASE)
_NO_KINDS = STOP_WORDS | FUNCTION_WORDS


def meaning_of(
    question: Question, belongings: Callable[[], Belongings], models: Models
) -> Meaning | None:
    """None unless the answer depends on a thing of the asker's that the question does not name."""
    for reference in _MINE.finditer(question.text):
        if meaning := _Resolver(question, reference, models).meaning(belongings):
            return meaning
    return None


class _Resolver:
    def __init__(self, question: Question, reference: re.Match[str], models: Models) -> None:
        self._question, self._reference, self._models = question, reference, models
        self._kinds = Kinds(models.encoder)
        words = takewhile(lambda word: word and word.lower() not in _NO_KINDS, reference.groups())
        # "My coffee maker" is a thing, but "my coffee" in "keep my coffee hot" is not.
        phrases = list(accumulate(words, "{} {}".format))[::-1]
        self._kind = next(filter(self._kinds.is_thing, phrases), "")
        self._own_kinds = self._kinds.words_for(self._kind)
        self._pairs: set[tuple[str, str]] = set()
        self._sorts: set[str] = set()  # Ordinary words that serve as names, such as "beagle".
        self._named: dict[Fact, list[str]] = {}

    def meaning(self, belongings: Callable[[], Belongings]) -> Meaning | None:
        if self._reference[1] and not self._kind:
            return None
        has = belongings()
        # A title has capitals throughout, so they mark no names.
        facts = [each for each in self._question.product_facts if each.source != Source.TITLE]
        texts = [each.in_full for each in [*facts, *has.posts[-MOST_POSTS:]]]
        owner = Owner(self._models, self._kinds, self._own_kinds)
        if self._kind:
            in_both = set(words_of(" ".join(texts[len(facts) :])))
            in_both &= {word.removesuffix("s") for word in words_of(" ".join(texts[: len(facts)]))}
            near = self._kinds.near(sorted(in_both - {self._kind.lower()}), [self._kind])
            self._sorts = {word for word in near if owner.is_sort_of(word, self._kind)}
        names = (name for text in [*texts, *has.titles] for name in self._all_names(text))
        self._pairs = pairs_in(names)
        self._named = {fact: self._names(fact.in_full) for fact in facts}
        spoken_of = Counter(chain(*self._named.values()))
        if not spoken_of:
            return None
        owned, hinted = owner.things(has, self._all_names, self._is_of_kind, list(spoken_of))
        if named := list(filter(self._is_of_kind, self._names(self._question.text))):
            # The history may say which Xbox "my Xbox" is, and no more than that.
            owned = [each for each in owned if named == [self._kind] and is_model_of(each, *named)]
        offered = [] if owned or named else self._depended_on(facts[:ROUND])
        if not owned and not offered:
            return None
        chosen = distinct(owned or [*filter(self._is_answered, hinted), *offered])[:MOST_THINGS]
        things = [Thing(name, self._asked_of(self._spelt(name, spoken_of))) for name in chosen]
        return Meaning(self._kind, things, bool(owned), self._names)

    def _all_names(self, text: str) -> list[str]:
        return names_in(text, self._properness, self._pairs)

    def _properness(self, word: str) -> float:
        is_sort = word.lower().removesuffix("s") in self._sorts
        return PROPER if is_sort else self._models.reader.properness(word)

    def _names(self, text: str) -> list[str]:
        """Those that may be of the kind that is asked about. "TV" names no particular one."""
        return self._possible(self._all_names(text))

    def _possible(self, names: list[str]) -> list[str]:
        names = [name for name in names if name.lower() not in set(THINGS) - self._sorts]
        return list(compress(names, self._kinds.may_be(names, self._own_kinds)))

    def _is_of_kind(self, name: str) -> bool:
        """For "mine", that is whatever the product's posts speak of."""
        is_sure = self._kind and self._kinds.is_surely(name, self._own_kinds)
        return bool(self._possible([name])) and (is_sure or self._is_answered(name))

    def _is_answered(self, name: str) -> bool:
        """Whether a fact that names it settles the question, when that is asked of it."""
        naming = (
            (fact, each)
            for fact, own in self._named.items()
            for each in own
            if could_be(each, name)
        )
        return any(
            self._models.reader.read(self._asked_of(each), [fact])[0, SETTLING].sum() >= LIKELY
            for fact, each in islice(naming, MOST_TRIES)
        )

    def _depended_on(self, facts: list[Fact]) -> list[str]:
        """The things that the facts name, the commonest first, if their answers turn on them."""
        counts = Counter(chain(*self._named.values()))
        names = [name for name, _ in counts.most_common()]
        # Most names are of something else, so those that people own must do if there are any.
        said = " ".join(fact.in_full for fact in self._named).lower().replace("our ", "my ")
        if sure := [name for name in names if self._kinds.is_surely(name, self._own_kinds)]:
            names = sure + [name for name in names if f"my {name.lower()}" in said]
        things = list(filter(self._is_answered, distinct(names)[:MOST_NAMES]))
        things = things or list(filter(self._is_answered, list(counts)[:MOST_NAMES]))
        if not things:
            return []
        chances = self._models.reader.read(self._question.text, facts)
        settling = list(compress(facts, chances[:, SETTLING].sum(1) >= LIKELY))
        naming = [fact for fact in settling if self._named[fact]]
        return things if len(naming) >= NAMING_SHARE * len(settling) else []

    def _spelt(self, name: str, spoken_of: Counter[str]) -> str:
        """The reader goes by the words, so it is asked with those of the posts."""
        commonest = [each for each, _ in spoken_of.most_common()]
        same = [each for each in commonest if is_same(each, name)]
        brands = [each for each in commonest if is_brand_of(each, name)]
        family, _, model = name.rpartition(" ")
        models = [f"{each} {model}" for each in commonest if family and is_same(each, family)]
        return [*same, *brands, *models, name][0]

    def _asked_of(self, name: str) -> str:
        text, (start, end) = self._question.text, self._reference.span()
        before = text[:end] if self._kind else f"{text[:start]}my "
        return before + name + text[end + len(self._kind) :]
