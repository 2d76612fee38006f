"""From queries to answers, along the path that the test set takes."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import islice
from typing import cast

from pipeline.answering.evidence import EvidenceFinder
from pipeline.answering.messages import Answer, Citation, Overview, Query
from pipeline.answering.models import Models
from pipeline.answering.planning import Planner, finished
from pipeline.answering.snippets import Withholds
from pipeline.answering.suggestions import MOST_OFFERED, Suggestions
from pipeline.answering.support import is_supported
from pipeline.answering.trained import Trained
from pipeline.corpus.cleaning import clean_text
from pipeline.grounding.check import is_degenerate
from pipeline.grounding.verdicts import Verdict, opening_verdict
from pipeline.store.reading import Store
from pipeline.systems.messages import Question, Reply, check_replies
from pipeline.training.params import RunSettings

NO_FACTS = "there are no facts to draw on"


class Responder:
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
        is_personal = self._system.quotes_only and self.models.has_encoder
        self._planner = Planner(store, self._evidence, self.models, is_personal)
        self._suggestions = Suggestions()

    def check(self, query: Query) -> None:
        self._evidence.product(query)

    def answer_batch(
        self, queries: Sequence[Query], withholds: Withholds | None = None
    ) -> list[Answer]:
        plans = [self._planner.plan(query, withholds) for query in queries]
        asked = [each for plan in plans for each in plan.asked]
        questions = [question for _, question in asked]
        replies = self._system.answer_many(questions) if questions else []
        check_replies(self._name, questions, replies)
        answers = [self._answer(*each, reply) for each, reply in zip(asked, replies, strict=True)]
        return [
            replace(answer, question=clean_text(query.question))
            for query, answer in zip(queries, finished(plans, answers), strict=True)
        ]

    def overview(self, query: Query) -> Overview:
        return self._planner.overview(query)

    def has_overview(self, asin: str) -> bool:
        return self._planner.overviews.is_stored(self._store().product(asin))

    def needs_overview(self, query: Query) -> bool:
        """Whether its answer must wait for an overview to be made."""
        if not self._planner.wants_overview(query):
            return False
        product = self._evidence.product(query)
        return not (product and self._planner.overviews.is_stored(product))

    def suggestions(self, asin: str, answer: Callable[[Query], Answer]) -> list[str]:
        store = self._store()
        product = store.product(asin)
        own = list(islice(self._planner.faq.questions(product.parent, asin), MOST_OFFERED))
        return self._suggestions.of(store, product, own, lambda each: answer(Query(each, asin)))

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
