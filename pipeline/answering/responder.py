"""From queries to answers, along the path that the test set takes."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from operator import itemgetter
from typing import NamedTuple, cast

from pipeline.answering.composing import for_things, from_citations, from_shop, of_parts
from pipeline.answering.evidence import EvidenceFinder
from pipeline.answering.faq import Faq
from pipeline.answering.messages import Answer, Citation, Overview, Query
from pipeline.answering.models import Models
from pipeline.answering.overview.asking import Wanted, in_words, overview_wanted
from pipeline.answering.overview.overviews import Overviews
from pipeline.answering.snippets import Withholds
from pipeline.answering.suggestions import Suggestions
from pipeline.answering.support import is_supported
from pipeline.answering.things.resolving import meaning_of
from pipeline.answering.trained import Trained
from pipeline.corpus.cleaning import clean_text
from pipeline.grounding.check import is_degenerate
from pipeline.grounding.verdicts import Verdict, opening_verdict
from pipeline.store.reading import Store
from pipeline.systems.grounded.parts import parts_of
from pipeline.systems.messages import Question, Reply, check_replies
from pipeline.training.params import RunSettings

NO_FACTS = "there are no facts to draw on"


class Plan(NamedTuple):
    """What to ask the system for a query, and how to make one answer of its answers."""

    asked: list[tuple[Query, Question]]
    finish: Callable[[Sequence[Answer]], Answer]


class Responder:
    """The shop's own answer comes first, then an overview, and then the system's."""

    def __init__(self, trained: Trained, store: Callable[[], Store], run: RunSettings) -> None:
        self._name, self._system = trained.system, trained.load_system(run)
        self._store, retriever = store, trained.load_retriever()
        self._evidence = EvidenceFinder(
            store,
            trained.chunk.snippet_tokens,
            retriever,
            trained.retrieve,
            trained.load_reranker(run),
            favours_listing=self._system.quotes_only,
        )
        self.models = Models(self._system, retriever)
        self._overviews = Overviews(store, self.models)
        self._suggestions = Suggestions()

    def check(self, query: Query) -> None:
        self._evidence.product(query)

    def answer_batch(
        self, queries: Sequence[Query], withholds: Withholds | None = None
    ) -> list[Answer]:
        plans = [self._plan(query, withholds) for query in queries]
        asked = [each for plan in plans for each in plan.asked]
        questions = [question for _, question in asked]
        replies = self._system.answer_many(questions) if questions else []
        check_replies(self._name, questions, replies)
        answers = (self._answer(*each, reply) for each, reply in zip(asked, replies, strict=True))
        return [
            replace(plan.finish([next(answers) for _ in plan.asked]), question=_text_of(query))
            for query, plan in zip(queries, plans, strict=True)
        ]

    def overview(self, query: Query) -> Overview:
        """It reads none of the question."""
        history = self._evidence.user_posts(query)
        if query.asin and (product := self._evidence.product(query)):
            return self._overviews.of_product(query.asin, product, history)
        posts = self._evidence.given(query.facts or [])
        return self._overviews.of_posts(query.asin, posts, history)

    def has_overview(self, asin: str) -> bool:
        return self._overviews.is_stored(self._store().product(asin))

    def needs_overview(self, query: Query) -> bool:
        """Whether its answer must wait for an overview to be made."""
        if not self._overview_wanted(query):
            return False
        product = self._evidence.product(query)
        return not (product and self._overviews.is_stored(product))

    def suggestions(self, asin: str, answer: Callable[[Query], Answer]) -> list[str]:
        store = self._store()
        product = store.product(asin)
        own = self._faq.questions(product.parent, asin)
        return self._suggestions.of(store, product, own, lambda each: answer(Query(each, asin)))

    @cached_property
    def _faq(self) -> Faq:
        return Faq(self._store(), lambda: self.models.encoder, lambda: self.models.reader)

    def _plan(self, query: Query, withholds: Withholds | None) -> Plan:
        product = self._evidence.product(query)
        if not product:
            return self._plan_from_posts(query, withholds)

        def shops_answer(text: str) -> Answer | None:
            entry = self._faq.match(text, product.parent, query.asin and query.asin.strip())
            return from_shop(replace(query, question=text), entry) if entry else None

        parts = {part: shops_answer(part) for part in parts_of(_text_of(query))}
        own = [answer for answer in parts.values() if answer]
        whole = shops_answer(_text_of(query)) if len(parts) > 1 else next(iter(own), None)
        if whole and (len(parts) == 1 or not own):
            return Plan([], lambda _: whole)
        if not own:
            return self._plan_from_posts(query, withholds)
        rest = " ".join(part for part, answer in parts.items() if not answer)
        if not rest:
            return Plan([], lambda _: of_parts(own))
        plan = self._plan_from_posts(replace(query, question=rest), withholds)
        return Plan(
            plan.asked,
            lambda answers: of_parts([*own, replace(plan.finish(answers), question=rest)]),
        )

    def _plan_from_posts(self, query: Query, withholds: Withholds | None) -> Plan:
        if wanted := self._overview_wanted(query):
            overview = self.overview(query)
            answer = from_citations(query, *in_words(overview, wanted))
            return Plan([], lambda _: replace(answer, personalised=overview.personalised))
        question = self._evidence.find(query, withholds)
        belongings = partial(self._evidence.belongings, query)
        meaning = self._system.quotes_only and meaning_of(question, belongings, self.models)
        if not meaning:
            return Plan([(query, question)], itemgetter(0))
        asked = []
        for thing in meaning.things:
            found = self._evidence.find(replace(query, question=thing.question), withholds)
            asked.append((query, meaning.about(thing, found)))
        return Plan(asked, partial(for_things, meaning))

    def _overview_wanted(self, query: Query) -> Wanted | None:
        if not self._system.quotes_only:
            return None
        return overview_wanted(_text_of(query), self.models.encoder)

    def _answer(self, query: Query, question: Question, reply: Reply) -> Answer:
        history = question.history if self._system.personalised else []
        notes = []
        if not history:
            notes.append(f"Not personalised: {self._why_not_personalised(query)}.")
        doubts = self._doubts(reply)
        notes += doubts
        supported = is_supported(question, reply)
        if not supported and not reply.abstained:
            cause = "no fact bears this answer out" if question.facts else NO_FACTS
            notes.append(f"Unsupported: {cause}, so it may be made up.")
        best_first = dict.fromkeys([*reply.ranking, *range(len(question.facts))])
        verdict = None if reply.abstained else reply.verdict or opening_verdict(reply.text)
        return Answer(
            question=question.text,
            answer=reply.text,
            asin=query.asin,
            user=query.user,
            facts=[question.product_facts[place].in_full for place in best_first],
            history=history,
            aspects=list(reply.aspects),
            personalised=bool(history),
            supported=supported and not doubts,
            notes=notes,
            citations=[citation_of(question, at, reply) for at in reply.citations],
            verdict=cast(Verdict | None, verdict),
            abstained=reply.abstained,
            confidence=reply.confidence,
            tally=reply.tally,
        )

    def _doubts(self, reply: Reply) -> list[str]:
        doubts = [f"Do not trust this: {self._name} is {reply.warning}."] if reply.warning else []
        if reply.text and not reply.checked and is_degenerate(reply.text):
            doubts.append("Degenerate: this answer stutters or holds no word.")
        return doubts

    def _why_not_personalised(self, query: Query) -> str:
        if not self._system.personalised:
            return f"{self._name} reads no history"
        if query.user and not query.history:
            return f"user {query.user} is unknown, or has no history"
        return "no user or history was given"


def citation_of(question: Question, place: int, reply: Reply) -> Citation:
    """Where a system has reworded its excerpts, the whole snippet counts as used."""
    text, post = question.product_facts[place].text, question.posts[place][0]
    excerpts = reply.excerpts.get(place, ())
    is_verbatim = excerpts and all(excerpt in post.text for excerpt in excerpts)
    passages = tuple(excerpts) if is_verbatim else (text,)
    return Citation.of(post, text, passages, reply.sides.get(place))


def _text_of(query: Query) -> str:
    return clean_text(query.question)
