"""Who answers each part of a question: the shop, an overview, or the system."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, cached_property, partial
from itertools import islice
from operator import itemgetter
from typing import NamedTuple

from pipeline.answering.composing import for_things, from_citations, from_shop, of_parts
from pipeline.answering.evidence import EvidenceFinder
from pipeline.answering.faq import Faq
from pipeline.answering.messages import Answer, Overview, Query
from pipeline.answering.models import Models
from pipeline.answering.overview.asking import in_words, overview_wanted
from pipeline.answering.overview.overviews import Overviews
from pipeline.answering.snippets import Withholds
from pipeline.answering.things.resolving import meaning_of, refers_to_own
from pipeline.corpus.cleaning import clean_text
from pipeline.store.reading import Store
from pipeline.systems.grounded.parts import parts_of
from pipeline.systems.messages import Question

Finish = Callable[[Sequence[Answer]], Answer]


class Plan(NamedTuple):
    """What to ask the system, and how to make one answer of its answers."""

    asked: list[tuple[Query, Question]]
    finish: Finish = itemgetter(0)


def ready(answer: Answer) -> Plan:
    return Plan([], lambda _: answer)


def finished(plans: Sequence[Plan], answers: Sequence[Answer]) -> list[Answer]:
    """`answers` are to all that the plans ask, in order."""
    left = iter(answers)
    return [plan.finish(list(islice(left, len(plan.asked)))) for plan in plans]


def combined(plans: Sequence[Plan], finish: Finish) -> Plan:
    asked = [each for plan in plans for each in plan.asked]
    return Plan(asked, lambda answers: finish(finished(plans, answers)))


class Planner:
    def __init__(
        self,
        store: Callable[[], Store],
        evidence: EvidenceFinder,
        models: Models,
        is_personal: bool,
    ) -> None:
        """Unless `is_personal`, the system is given every question that the shop leaves."""
        self._store, self._evidence, self._models = store, evidence, models
        self._is_personal, self.overviews = is_personal, Overviews(store, models)

    @cached_property
    def faq(self) -> Faq:
        return Faq(self._store(), lambda: self._models.encoder, lambda: self._models.reader)

    def plan(self, query: Query, withholds: Withholds | None) -> Plan:
        @cache
        def find(text: str) -> Question:
            return self._evidence.find(replace(query, question=text), withholds)

        own = {part.question: self._own_plan(part, find) for part in _parts(query)}
        plans = {text: plan for text, plan in own.items() if plan}
        if len(own) == 1 and plans:
            return next(iter(plans.values()))
        if not plans:
            whole = self._from_shop(query) if len(own) > 1 else None
            return whole or Plan([(query, find(query.question))])
        if rest := " ".join(text for text in own if text not in plans):
            plans[rest] = Plan([(query, find(rest))])
        return combined(list(plans.values()), partial(of_parts, list(plans)))

    def overview(self, query: Query) -> Overview:
        """It reads none of the question."""
        history = self._evidence.user_posts(query)
        if query.asin and (product := self._evidence.product(query)):
            return self.overviews.of_product(query.asin, product, history)
        return self.overviews.of_posts(query.asin, self._evidence.given(query.facts or []), history)

    def wants_overview(self, query: Query) -> bool:
        return self._is_personal and any(
            overview_wanted(part.question, self._models.encoder) and not self._from_shop(part)
            for part in _parts(query)
        )

    def _own_plan(self, part: Query, find: Callable[[str], Question]) -> Plan | None:
        """None for an ordinary question."""
        if (shops := self._from_shop(part)) or not self._is_personal:
            return shops
        if wanted := overview_wanted(part.question, self._models.encoder):
            overview = self.overview(part)
            answer = from_citations(part, *in_words(overview, wanted))
            return ready(replace(answer, personalised=overview.personalised))
        return self._for_things(part, find) if refers_to_own(part.question) else None

    def _from_shop(self, query: Query) -> Plan | None:
        product = self._evidence.product(query)
        asin = query.asin and query.asin.strip()
        entry = product and self.faq.match(clean_text(query.question), product.parent, asin)
        return ready(from_shop(query, entry)) if entry else None

    def _for_things(self, part: Query, find: Callable[[str], Question]) -> Plan | None:
        product = self._evidence.product(part)
        entries = self._store().faq(product.parent) if product else []
        facts = [*find(part.question).product_facts, *(each.fact for each in entries if each.asin)]
        belongings = self._evidence.belongings(part)
        meaning = meaning_of(clean_text(part.question), facts, belongings, self._models)
        if not meaning:
            return None
        plans = [
            self._from_shop(replace(part, question=thing.question))
            or Plan([(part, meaning.about(thing, find(thing.question)))])
            for thing in meaning.things
        ]
        return combined(plans, partial(for_things, meaning))


def _parts(query: Query) -> list[Query]:
    parts = parts_of(clean_text(query.question))
    return [replace(query, question=each) for each in parts] if len(parts) > 1 else [query]
