"""The things that a product's posts name, of the kind that a question asks about."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import chain, compress, islice

from pipeline.answering.models import Models
from pipeline.answering.things.kinds import THINGS, Kind
from pipeline.answering.things.meaning import Reference
from pipeline.answering.things.names import (
    PROPER,
    could_be,
    distinct,
    is_same,
    names_in,
    pairs_in,
)
from pipeline.facts import Fact
from pipeline.reader.labels import SETTLING
from pipeline.systems.grounded.weighing import LIKELY, ROUND

MOST_NAMES, MOST_TRIES = 6, 2  # That are put to the reader, and facts for each.
MANY_NAMES = 10
NAMING_SHARE = 0.3  # If so many of the facts that answer name a thing, the answer depends on it.


class Mentions:
    def __init__(
        self,
        facts: Sequence[Fact],
        reference: Reference,
        kind: Kind,
        models: Models,
        other_texts: Sequence[str] = (),
        sorts: Collection[str] = (),
    ) -> None:
        """A name in `other_texts` is known in lower case too. `sorts` count as names: "beagle"."""
        self._facts, self._reference, self._kind = facts, reference, kind
        self._reader, self._sorts = models.reader, set(sorts)
        self._pairs: set[tuple[str, str]] = set()
        texts = [*(fact.in_full for fact in facts), *other_texts]
        found = list(map(self.any_names, texts))
        self._pairs = pairs_in(chain(*found))
        # Where posts name much, most of it is of other kinds.
        self._is_crowded = len(set(chain(*found[: len(facts)]))) > MANY_NAMES
        self._named = {fact: self.names(fact.in_full) for fact in facts}
        counts = Counter(chain(*self._named.values()))
        self.commonest = [name for name, _ in counts.most_common()]

    def any_names(self, text: str) -> list[str]:
        return names_in(text, self._properness, self._pairs)

    def names(self, text: str) -> list[str]:
        return self._possible(self.any_names(text))

    def is_of_kind(self, name: str) -> bool:
        """For "mine", that is whatever the product's posts speak of."""
        is_sure = self._kind.is_known and self._kind.surely_has(name)
        is_doubtful = self._is_crowded and not self._is_owned_or_sure(name)
        return bool(self._possible([name])) and (
            is_sure or (not is_doubtful and self.is_answered(name))
        )

    def is_answered(self, name: str) -> bool:
        """Whether a fact that names it settles the question, when that is asked of it."""
        pairs = ((fact, each) for fact, names in self._named.items() for each in names)
        naming = ((fact, each) for fact, each in pairs if could_be(each, name))
        return any(
            self._reader.read(self._reference.asked_of(each), [fact])[0, SETTLING].sum() >= LIKELY
            for fact, each in islice(naming, MOST_TRIES)
        )

    def depended_on(self) -> list[str]:
        """The things that the facts name, the commonest first, if their answers turn on them."""
        names = [n for n in self.commonest if not self._is_crowded or self._is_owned_or_sure(n)]
        capitalised = [name for name in names if not name.isalpha() or not name.islower()]
        things = list(filter(self.is_answered, distinct(capitalised or names)[:MOST_NAMES]))
        if not things:
            return []
        first = self._facts[:ROUND]
        settles = self._reader.read(self._reference.question, first)[:, SETTLING].sum(1) >= LIKELY
        naming = sum(
            not set(names).isdisjoint(self._named[fact]) for fact in compress(first, settles)
        )
        return things if naming >= NAMING_SHARE * settles.sum() else []

    def spellings(self, name: str) -> list[str]:
        return [each for each in self.commonest if is_same(each, name)]

    def question_on(self, name: str) -> str:
        """The reader goes by the words, so it is asked with those of the posts."""
        return self._reference.asked_of([*self.spellings(name), name][0])

    def _is_owned_or_sure(self, name: str) -> bool:
        owned = re.compile(rf"\b(?i:my|our) {re.escape(name)}\b")
        return self._kind.surely_has(name) or any(owned.search(each.text) for each in self._facts)

    def _possible(self, names: list[str]) -> list[str]:
        """Less those of another kind, and those such as "TV" that name no particular one."""
        general = set(THINGS) - self._sorts
        names = [name for name in names if name.lower() not in general]
        return list(compress(names, self._kind.may_have(names, self._is_crowded)))

    def _properness(self, word: str) -> float:
        is_sort = word.lower().removesuffix("s") in self._sorts
        return PROPER if is_sort else self._reader.properness(word)
